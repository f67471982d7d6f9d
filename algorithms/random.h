#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <utility>

namespace nearsim {

/// SplitMix64 with its own distributions: the standard library's differ between implementations.
class Random {
public:
    /// Each `stream` of a seed produces an independent sequence.
    explicit Random(uint64_t seed, uint64_t stream = 0) : state_(mix_bits(mix_bits(seed) + stream)) {}

    uint64_t next_uint64() { return mix_bits(state_ += 0x9e3779b97f4a7c15); }

    /// Returns a uniform integer in [0, bound).
    uint64_t next_below(uint64_t bound) {
        return static_cast<uint64_t>((__uint128_t{next_uint64()} * bound) >> 64);
    }

    /// Returns a uniform real number in [0, 1).
    double next_uniform() { return static_cast<double>(next_uint64() >> 11) * 0x1p-53; }
    double next_uniform(double low, double high) { return low + (high - low) * next_uniform(); }

    double next_normal() {
        const double radius = std::sqrt(-2 * std::log(1 - next_uniform()));
        return radius * std::cos(2 * std::numbers::pi * next_uniform());
    }

    template <class T>
    void shuffle(std::span<T> items) {
        for (size_t remaining = items.size(); remaining > 1; --remaining)
            std::swap(items[remaining - 1], items[next_below(remaining)]);
    }

private:
    static uint64_t mix_bits(uint64_t x) {
        x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
        x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
        return x ^ (x >> 31);
    }

    uint64_t state_;
};

}  // namespace nearsim
