#pragma once

#include <functional>

#include "nearsim/algorithms/distrihd/search.h"
#include "nearsim/algorithms/hdc/memory_image.h"
#include "nearsim/algorithms/paap/cross_validation.h"

// Wrappers of get_or_compute() for models that are trained on the host.
namespace nearsim {

MemoryImage get_cached_memory(const std::string& key, const std::function<MemoryImage()>& compute);
MemoryImages get_cached_memories(const std::string& key, const std::function<MemoryImages()>& compute);

std::optional<DistriSearchResult> get_cached_distrihd_choice(
    const std::string& key, const std::function<std::optional<DistriSearchResult>()>& compute);

/// `rows` holds the indices of the training samples to train on.
PaapTraining::Models get_cached_paap_models(const std::string& key, const std::vector<uint32_t>& rows,
                                            const std::function<PaapTraining::Models()>& compute);

}  // namespace nearsim
