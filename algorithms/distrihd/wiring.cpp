#include "nearsim/algorithms/distrihd/wiring.h"

#include <algorithm>

#include "nearsim/algorithms/rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "algorithms/distrihd/wiring.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace nearsim::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

size_t get_address_lane_count() { return hn::Lanes(hn::CappedTag<uint32_t, 16>()); }

// Adjacent patterns tap adjacent bits, so a permute replaces a much slower gather.
void gather_addresses(const uint32_t* code, const AddressEncoder::PermuteStep* steps,
                      const uint32_t* selectors, std::span<const uint32_t> step_ends,
                      std::span<uint32_t> addresses) {
    const hn::CappedTag<uint32_t, 16> tag;
    const size_t lanes = hn::Lanes(tag);
    size_t step = 0, table = 0;
    for (const uint32_t end : step_ends) {
        auto address = hn::Zero(tag);
        for (; step < end; ++step, selectors += 2 * lanes) {
            const auto window = hn::LoadU(tag, code + steps[step].window);
            const auto words =
                hn::TableLookupLanes(window, hn::IndicesFromVec(tag, hn::Load(tag, selectors)));
            const auto is_clear = hn::Eq(hn::And(words, hn::Load(tag, selectors + lanes)), hn::Zero(tag));
            address = hn::Or(address, hn::IfThenZeroElse(is_clear, hn::Set(tag, steps[step].address_bit)));
        }
        if (table + lanes <= addresses.size()) {
            hn::StoreU(address, tag, &addresses[table]);
        } else {
            uint32_t tail[16];
            hn::StoreU(address, tag, tail);
            std::copy_n(tail, addresses.size() - table, &addresses[table]);
        }
        table += lanes;
    }
}

}  // namespace nearsim::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace nearsim {

HWY_EXPORT(get_address_lane_count);
HWY_EXPORT(gather_addresses);

Wiring Wiring::make_random(const PatternShape& shape, size_t rows, size_t address_bits, Random& random) {
    Wiring wiring{make_indices(shape.get_pattern_count()), {}};
    std::vector<uint32_t> bits = make_indices(shape.get_pattern_bits());
    for (size_t table = 0; table < shape.get_pattern_count() * rows; ++table) {
        for (size_t bit = 0; bit < address_bits; ++bit) {
            std::swap(bits[bit], bits[bit + random.next_below(bits.size() - bit)]);
            wiring.taps.push_back(bits[bit]);
        }
    }
    return wiring;
}

Wiring Wiring::select_patterns(std::span<const uint32_t> indices) const {
    const size_t taps_per_pattern = taps.size() / patterns.size();
    Wiring selected;
    for (const uint32_t index : indices) {
        selected.patterns.push_back(patterns[index]);
        std::copy_n(&taps[index * taps_per_pattern], taps_per_pattern, std::back_inserter(selected.taps));
    }
    return selected;
}

AddressEncoder::AddressEncoder(const PatternShape& shape, const Wiring& wiring, size_t address_bits)
    : table_count_(wiring.taps.size() / address_bits),
      lane_count_(HWY_DYNAMIC_DISPATCH(get_address_lane_count)()) {
    const size_t rows = table_count_ / wiring.patterns.size();
    for (size_t first = 0; first < table_count_; first += lane_count_) {
        std::vector<size_t> code_bits(std::min(lane_count_, table_count_ - first));
        for (size_t bit = 0; bit < address_bits; ++bit) {
            for (size_t table = first; table < first + code_bits.size(); ++table) {
                code_bits[table - first] = shape.get_code_bit_index(wiring.patterns[table / rows],
                                                                    wiring.taps[table * address_bits + bit]);
            }
            add_permute_steps(code_bits, 2 * BitMatrix::get_padded_word_count(shape.get_code_bits()),
                              1U << bit);
        }
        step_ends_.push_back(steps_.size());
    }
}

void AddressEncoder::add_permute_steps(std::span<const size_t> code_bits, size_t code_words,
                                       uint32_t address_bit) {
    constexpr size_t done = SIZE_MAX;
    std::vector<size_t> pending_bits(code_bits.begin(), code_bits.end());
    for (size_t min_bit = std::ranges::min(pending_bits); min_bit != done;
         min_bit = std::ranges::min(pending_bits)) {
        const size_t window = std::min(min_bit / 32, code_words - lane_count_), offset = selectors_.size();
        steps_.push_back({static_cast<uint32_t>(window), address_bit});
        selectors_.resize(offset + 2 * lane_count_);
        for (size_t lane = 0; lane < pending_bits.size(); ++lane) {
            if (pending_bits[lane] / 32 >= window + lane_count_) continue;
            selectors_[offset + lane] = pending_bits[lane] / 32 - window;
            selectors_[offset + lane_count_ + lane] = 1U << pending_bits[lane] % 32;
            pending_bits[lane] = done;
        }
    }
}

void AddressEncoder::encode(BitRow code, std::span<uint32_t> addresses) const {
    HWY_DYNAMIC_DISPATCH(gather_addresses)
    (reinterpret_cast<const uint32_t*>(code.data()), steps_.data(), selectors_.data(), step_ends_, addresses);
}

}  // namespace nearsim
#endif
