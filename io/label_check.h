#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nearsim {

/// Detects missing-value markers among the text labels of a file.
class LabelValidator {
public:
    struct Error {
        size_t line;
        std::string message;
    };

    void add_label(std::string_view label, size_t line);

    /// Returns the error for a missing-value marker, if any. Ambiguous markers are resolved from the other
    /// labels.
    std::optional<Error> find_missing_label() const;
    /// Returns whether exactly one label is text and at least one is numeric.
    bool has_single_text_label() const { return text_count_ == 1 && numeric_count_ > 0; }

private:
    size_t numeric_count_ = 0;
    size_t text_count_ = 0;
    size_t two_letter_code_count_ =
        0;  ///< Labels of two upper-case letters; among these, NA is a class name.
    std::optional<Error> definite_error_, na_error_, numeric_column_error_;
};

}  // namespace nearsim
