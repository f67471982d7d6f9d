#include "nearsim/io/label_check.h"

#include <algorithm>

#include "nearsim/io/cells.h"
#include "nearsim/io/text.h"

namespace nearsim {

void LabelValidator::add_label(std::string_view label, size_t line) {
    if (is_numeric_cell(label) && !is_nan_text(label)) {
        ++numeric_count_;
        return;
    }
    const MissingValueScope scope = classify_missing_marker(label);
    if (scope == MissingValueScope::none && !label.starts_with('#')) {
        ++text_count_;
        if (label.size() == 2 && std::ranges::all_of(label, [](char c) { return c >= 'A' && c <= 'Z'; }))
            ++two_letter_code_count_;
        return;
    }
    auto& first_error = scope != MissingValueScope::any_column ? numeric_column_error_
                        : label == "NA"                        ? na_error_
                                                               : definite_error_;
    if (first_error) return;
    const std::string display_text = label.empty()        ? "empty"
                                     : is_nan_text(label) ? "NaN"
                                                          : format_excerpt(label);
    first_error = {line, "the label is " + display_text +
                             ", which denotes a missing value; remove the row or assign a class"};
}

std::optional<LabelValidator::Error> LabelValidator::find_missing_label() const {
    if (definite_error_) return definite_error_;
    if (na_error_ && (two_letter_code_count_ == 0 || two_letter_code_count_ < text_count_ + numeric_count_))
        return na_error_;
    return text_count_ == 0 && numeric_count_ > 0 ? numeric_column_error_ : std::nullopt;
}

}  // namespace nearsim
