#pragma once

#include "nearsim/algorithms/distrihd/design.h"
#include "nearsim/algorithms/hdc/memory_image.h"

namespace nearsim {

// Memory layout of a DistriHD model. Any contents are valid: after bit errors, an out-of-range pattern or tap
// wraps around, and a word past the end of the tables reads as 0.

/// Memory `patterns` has one id per selected pattern. Memory `wiring` has one tap per address bit.
MemoryImages pack_wiring(const PatternShape& shape, const Wiring& wiring);
Wiring unpack_wiring(const PatternShape& shape, const MemoryImages& images);

/// Memory `tables` has one word per address, with one bit per class.
///
/// Dimension-wise sparsification omits the words that cannot change a decision, and they read as 0: all-zero
/// words, and all-one words if a pattern has one row. Memory `mask` then has a 1 for each stored address, and
/// memory `ranks` holds the number of stored addresses before each word of the mask.
MemoryImages pack_tables(const VoteTables& tables, bool sparse);
VoteTables unpack_tables(const TableShape& shape, const MemoryImages& images);

/// Returns the word width of memory `mask`, in bits.
inline size_t get_mask_width(const TableShape& shape) {
    return std::min<size_t>(32, shape.get_entry_index(1, 0));
}

/// Returns the wiring and table memories, and memory `thresholds`.
MemoryImages pack_model(const DistriDesign& design, const DistriModel& model);

}  // namespace nearsim
