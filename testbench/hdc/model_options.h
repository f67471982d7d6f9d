#pragma once

#include "nearsim/algorithms/hdc/memory_image.h"
#include "nearsim/core/parameters.h"

namespace nearsim {

/// The keys of `model:` that load, save, import or export a model.
struct ModelFiles {
    struct Imports {
        std::map<std::string, std::filesystem::path> files;  ///< Path per memory; empty if not imported.

        void declare(Parameters& parameters);
    };

    explicit ModelFiles(const std::vector<std::string>& memories);
    void declare(Parameters& parameters);

    bool is_imported(const std::string& memory) const {
        return imports.files.contains(memory) && !imports.files.at(memory).empty();
    }

    std::filesystem::path load;
    bool save = true;
    bool export_memories = false;
    Imports imports;
};

/// The `bit_errors:` section.
struct BitErrors {
    double rate = 0;
    std::vector<std::string> memories;

    void declare(Parameters& parameters);
    /// Returns the number of bits flipped in each memory. `section` is the `bit_errors:` node, for errors.
    Sizes inject_errors(MemoryImages& model, uint64_t seed, const Node& section) const;
};

/// Where a model is trained.
enum class TrainingEngine { accelerator, host };
void declare_training_engine(Parameters& parameters, TrainingEngine& trainer);

}  // namespace nearsim
