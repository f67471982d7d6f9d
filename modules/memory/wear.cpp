#include "nearsim/modules/memory/wear.h"

#include <algorithm>

namespace nearsim {

Wear::OperationCounts Wear::write(uint64_t first_word, uint64_t word_count) {
    OperationCounts operations;
    for (uint64_t word = first_word; word < first_word + word_count; ++word) {
        CellBlock& block = get_block(word);
        if (needs_erase_) {
            write_flash(block, word, operations);
        } else {
            ++operations.programs;
            update_wear(block, ++block.write_counts[word % words_per_block_]);
        }
    }
    return operations;
}

void Wear::preload(uint64_t first_word, uint64_t word_count) {
    if (!needs_erase_) return;
    for (uint64_t word = first_word; word < first_word + word_count; ++word) {
        get_block(word).write_counts[word % words_per_block_] = 1;
    }
}

uint64_t Wear::get_block_wear(uint64_t block) const {
    const auto found = blocks_.find(block);
    return found == blocks_.end() ? 0 : found->second.wear;
}

Wear::CellBlock& Wear::get_block(uint64_t word) {
    CellBlock& block = blocks_[word / words_per_block_];
    block.write_counts.resize(words_per_block_);
    return block;
}

void Wear::write_flash(CellBlock& block, uint64_t word, OperationCounts& operations) {
    if (word < rewrite_next_ || word >= rewrite_end_) rewrite_end_ = 0;
    rewrite_next_ = word + 1;
    uint32_t& programmed = block.write_counts[word % words_per_block_];
    if (programmed == 0) {
        programmed = 1;
        ++operations.programs;
    } else if (rewrite_end_ == 0) {
        const uint64_t programmed_count = std::ranges::count(block.write_counts, 1U);
        operations.reads += programmed_count;
        operations.programs += programmed_count;
        ++operations.erases;
        update_wear(block, block.wear + 1);
        rewrite_end_ = (word / words_per_block_ + 1) * words_per_block_;
    }
}

void Wear::update_wear(CellBlock& block, uint64_t wear) {
    worn_block_count_ += block.wear == 0 ? 1 : 0;
    block.wear = std::max(block.wear, wear);
    max_wear_ = std::max(max_wear_, wear);
}

}  // namespace nearsim
