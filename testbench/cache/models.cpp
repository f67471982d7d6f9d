#include "nearsim/testbench/cache/models.h"

#include "nearsim/testbench/cache/digest.h"
#include "nearsim/testbench/cache/get_or_compute.h"

namespace nearsim {

template <class Archive>
void serialize(Archive& archive, MemoryImage& image) {
    auto& [words, width, bytes] = image;
    archive(words, width, bytes);
}

template <class Archive>
void serialize(Archive& archive, DistriSearchResult& choice) {
    auto& [design, trials, accuracy] = choice;
    auto& [features, thresholds, tables, sparse, rule, counting, epochs, seed] = design;
    archive(trials, accuracy, as_binary_data(features), thresholds, as_binary_data(tables), sparse, rule,
            as_binary_data(counting), epochs, seed);
}

template <class Archive>
void serialize(Archive& archive, PaapTraining::Models& models) {
    auto& [teacher, teacher_scores, fused] = models;
    auto& [weights, bias] = fused;
    archive(teacher, teacher_scores, weights, bias);
}

MemoryImage get_cached_memory(const std::string& key, const std::function<MemoryImage()>& compute) {
    return get_or_compute("memory\n" + key, compute);
}

MemoryImages get_cached_memories(const std::string& key, const std::function<MemoryImages()>& compute) {
    return get_or_compute("memories\n" + key, compute);
}

std::optional<DistriSearchResult> get_cached_distrihd_choice(
    const std::string& key, const std::function<std::optional<DistriSearchResult>()>& compute) {
    return get_or_compute("design\n" + key, compute);
}

PaapTraining::Models get_cached_paap_models(const std::string& key, const std::vector<uint32_t>& rows,
                                            const std::function<PaapTraining::Models()>& compute) {
    const std::string rows_digest =
        compute_digest({reinterpret_cast<const char*>(rows.data()), sizeof(uint32_t) * rows.size()});
    return get_or_compute("paap\n" + rows_digest + key, compute);
}

}  // namespace nearsim
