#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace nearsim {

/// Per-block wear model of a non-volatile memory. There is no wear levelling.
///
/// Cells that are written in place wear with each write; a block's wear is that of its most-written word.
/// Flash programs a word only once. To overwrite it, the block's programmed words are read into a buffer, the
/// block is erased, and the words are programmed again. Subsequent writes to ascending addresses in the block
/// are merged into that rewrite.
class Wear {
public:
    struct OperationCounts {
        uint64_t reads = 0, programs = 0, erases = 0;
    };

    Wear(uint64_t words_per_block, bool needs_erase)
        : words_per_block_(words_per_block), needs_erase_(needs_erase) {}

    OperationCounts write(uint64_t first_word, uint64_t word_count);
    /// Marks words as programmed before the run, without adding wear.
    void preload(uint64_t first_word, uint64_t word_count);

    /// Return the endurance cycles used by one block, and the maximum over all blocks.
    uint64_t get_block_wear(uint64_t block) const;
    uint64_t get_max_wear() const { return max_wear_; }
    uint64_t get_worn_block_count() const { return worn_block_count_; }

private:
    struct CellBlock {
        /// Per word: the write count or, for flash, 1 if the word is programmed.
        std::vector<uint32_t> write_counts;
        uint64_t wear = 0;
    };

    CellBlock& get_block(uint64_t word);
    void write_flash(CellBlock& block, uint64_t word, OperationCounts& operations);
    void update_wear(CellBlock& block, uint64_t wear);

    uint64_t words_per_block_;
    bool needs_erase_;
    std::unordered_map<uint64_t, CellBlock> blocks_;
    /// The word range [rewrite_next_, rewrite_end_) that can still be merged into the buffered rewrite.
    uint64_t rewrite_next_ = 0, rewrite_end_ = 0;
    uint64_t max_wear_ = 0, worn_block_count_ = 0;
};

}  // namespace nearsim
