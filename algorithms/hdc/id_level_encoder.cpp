#include "nearsim/algorithms/hdc/id_level_encoder.h"

#include <algorithm>

#include "nearsim/algorithms/hdc/bundling.h"

namespace nearsim {
namespace {

constexpr size_t block_words = BitMatrix::block_words;

/// Returns the XNOR of each row of `vectors` with `other`, in block-major order.
CacheAlignedVector<uint64_t> compute_xnor_blocks(const BitMatrix& vectors, BitRow other) {
    CacheAlignedVector<uint64_t> words;
    words.reserve(vectors.rows() * vectors.get_row_word_count());
    for (size_t first = 0; first < vectors.get_row_word_count(); first += block_words) {
        for (size_t row = 0; row < vectors.rows(); ++row) {
            for (size_t word = first; word < first + block_words; ++word)
                words.push_back(~(vectors.row(row)[word] ^ other[word]));
        }
    }
    return words;
}

}  // namespace

IdLevelEncoder::IdLevelEncoder(const BitMatrix& ids, const BitMatrix& levels)
    : feature_count_(ids.rows()),
      dimension_count_(ids.get_bit_count()),
      level_count_(levels.rows()),
      unbound_(compute_xnor_blocks(ids, levels.row(0))),
      unchanged_(compute_xnor_blocks(levels, levels.row(0))),
      base_(ids.get_row_word_count() * bundling::ItemMemoryBlock::get_plane_count(feature_count_)) {
    const size_t plane_count = bundling::ItemMemoryBlock::get_plane_count(feature_count_);
    for (size_t i = 0; i < unbound_.size(); ++i) {
        size_t offset = i / (feature_count_ * block_words) * plane_count * block_words + i % block_words;
        for (uint64_t carry = ~unbound_[i]; carry != 0; offset += block_words) {
            base_[offset] ^= carry;
            carry &= ~base_[offset];
        }
    }
}

/// Calls `callback(block, pairs, sample_index, first_word)` for each block of each sample.
template <class Callback>
void IdLevelEncoder::for_each_block(std::span<const uint8_t> samples, Callback callback) const {
    constexpr size_t max_batch_size = 32;
    const size_t sample_count = samples.size() / feature_count_,
                 plane_count = bundling::ItemMemoryBlock::get_plane_count(feature_count_);
    std::vector<bundling::FeaturePairs> batch(std::min(max_batch_size, sample_count));
    for (size_t first = 0; first < sample_count; first += max_batch_size) {
        batch.resize(std::min(max_batch_size, sample_count - first));
        for (size_t i = 0; i < batch.size(); ++i)
            batch[i].assign(samples.subspan((first + i) * feature_count_, feature_count_), level_count_);
        for (size_t word = 0; word * 64 < dimension_count_; word += block_words) {
            const bundling::ItemMemoryBlock block{&unbound_[word * feature_count_],
                                                  &unchanged_[word * level_count_],
                                                  &base_[word * plane_count], feature_count_};
            for (size_t i = 0; i < batch.size(); ++i) callback(block, batch[i], first + i, word);
        }
    }
}

BitMatrix IdLevelEncoder::encode(std::span<const uint8_t> samples) const {
    BitMatrix result(samples.size() / feature_count_, dimension_count_);
    for_each_block(samples, [&](const auto& block, const auto& pairs, size_t sample, size_t word) {
        bundling::compute_majority(block, pairs, &result.row(sample)[word]);
    });
    return result;
}

void IdLevelEncoder::compute_sums(std::span<const uint8_t> samples, std::span<int32_t> result) const {
    for_each_block(samples, [&](const auto& block, const auto& pairs, size_t sample, size_t word) {
        const size_t width = std::min(BitMatrix::block_bits, dimension_count_ - word * 64);
        bundling::compute_sums(block, pairs, result.subspan(sample * dimension_count_ + word * 64, width));
    });
}

}  // namespace nearsim
