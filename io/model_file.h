#pragma once

#include "nearsim/algorithms/hdc/memory_image.h"
#include "nearsim/core/parameters.h"

namespace nearsim {

/// Returns whether `value` is within +-1e30, the range allowed for the classifiers' float arithmetic.
inline bool is_in_classifier_range(double value) { return value >= -1e30 && value <= 1e30; }

/// A trained classifier as stored in model.json. Read and lookup errors throw an InputError that names the
/// file.
struct ModelFile {
    std::string pipeline;
    std::vector<std::string> feature_names;  ///< Empty unless the training table had a header.
    std::vector<std::string> classes;
    Sizes sizes;
    std::map<std::string, std::vector<double>> lists;
    MemoryImages memories;
    std::filesystem::path source_path;

    static ModelFile read(const std::filesystem::path& file, const std::string& pipeline);
    void write(const std::filesystem::path& file) const;

    uint64_t get_size(const std::string& name, uint64_t min_value, uint64_t max_value) const;
    const std::vector<double>& get_list(const std::string& name, size_t length) const;
    std::vector<float> get_floats(const std::string& name, size_t length) const;
    const MemoryImage& get_memory(const std::string& name) const;
    [[noreturn]] void fail(std::string_view message) const;
};

}  // namespace nearsim
