#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>

#include "nearsim/algorithms/matrix.h"
#include "nearsim/testbench/cache/artifact_cache.h"

namespace nearsim {

/// Returns the result of `compute`. In a sweep, the result is computed once per `key` and cached, so `key`
/// must cover every input of `compute`. The serialize() of a cached type uses a structured binding, so that
/// omitting a member is a compile error.
template <class Compute>
auto get_or_compute(const std::string& key, Compute compute) {
    if (ArtifactCache::current == nullptr) return compute();
    decltype(compute()) value;
    const auto compute_and_store = [&](std::ostream& stream) {
        value = compute();
        try {
            cereal::BinaryOutputArchive{stream}(value);
        } catch (const cereal::Exception&) {
            // cereal writes to the stream buffer without setting the stream state, and its exception names
            // neither the file nor the cause.
            stream.setstate(std::ios::badbit);
        }
    };
    ArtifactCache::current->get_or_create(
        key, compute_and_store, [&](std::istream& stream) { cereal::BinaryInputArchive{stream}(value); });
    return value;
}

template <class T>
auto as_binary_data(T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    return cereal::binary_data(&value, sizeof value);
}

template <class Archive, class T>
void serialize(Archive& archive, Matrix<T>& matrix) {
    auto& [columns, values] = matrix;
    archive(columns, values);
}

}  // namespace nearsim
