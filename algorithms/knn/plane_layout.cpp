#include "nearsim/algorithms/knn/plane_layout.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace nearsim {
namespace {

/// Copies one bit per lane. The constant-size case lets the compiler inline memcpy.
void copy_lanes(void* destination, const void* source, size_t lanes) {
    lanes == 64 ? std::memcpy(destination, source, 8) : std::memcpy(destination, source, ceil_div(lanes, 8));
}

}  // namespace

PlaneLayout::PlaneLayout(unsigned lanes, unsigned bits, std::vector<uint8_t> widths)
    : lanes_(lanes), bits_(bits), widths_(std::move(widths)) {
    for (unsigned level = 1; level <= bits; ++level) {
        const auto has_plane = [&](uint8_t width) { return width > bits - level; };
        cumulative_planes_[level] = cumulative_planes_[level - 1] + std::ranges::count_if(widths_, has_plane);
    }
}

/// Calls `visit(dimension, first lane, lanes, offsets)` for up to 64 lanes at a time. `offsets[bit]` is the
/// byte offset of those lanes in that plane, relative to the batch.
template <class Visit>
void PlaneLayout::for_each_word(Visit visit) const {
    std::array<size_t, max_bits> offsets{};
    for (size_t first = 0; first < lanes_; first += 64) {
        for (unsigned bit = 0; bit < bits_; ++bit) offsets[bit] = count_bytes(bits_ - 1 - bit) + first / 8;
        for (size_t d = 0; d < widths_.size(); ++d) {
            const auto dimension_offsets = std::span(offsets).first(std::min<size_t>(widths_[d], bits_));
            visit(d, first, std::min<size_t>(64, lanes_ - first), dimension_offsets);
            for (size_t& offset : dimension_offsets) offset += get_plane_bytes();
        }
    }
}

std::vector<std::byte> PlaneLayout::encode(const Matrix<uint32_t>& points) const {
    std::vector<std::byte> planes(count_batches(points.rows()) * get_batch_bytes());
    LaneWord word;
    for (size_t batch = 0; batch < count_batches(points.rows()); ++batch) {
        std::byte* const destination = planes.data() + batch * get_batch_bytes();
        for_each_word([&](size_t d, size_t first, size_t lanes, std::span<const size_t> offsets) {
            const size_t row = std::min(points.rows(), batch * lanes_ + first);
            const size_t occupied = std::min(lanes, points.rows() - row), stride = points.columns;
            const uint32_t* const source = points.values.data() + row * stride;
            for (size_t lane = 0; lane < occupied; ++lane) word.values[lane] = source[lane * stride + d];
            std::ranges::fill(std::span(word.values).subspan(occupied), 0);
            word.make_planes(offsets.size());
            for (size_t bit = 0; bit < offsets.size(); ++bit)
                copy_lanes(destination + offsets[bit], &word.planes[bit], lanes);
        });
    }
    return planes;
}

void PlaneLayout::decode(const std::byte* batch, std::span<uint32_t> coordinates) const {
    LaneWord word;
    for_each_word([&](size_t d, size_t first, size_t lanes, std::span<const size_t> offsets) {
        for (size_t bit = 0; bit < offsets.size(); ++bit)
            copy_lanes(&word.planes[bit], batch + offsets[bit], lanes);
        word.make_values(offsets.size());
        std::copy_n(word.values.begin(), lanes, &coordinates[d * lanes_ + first]);
    });
}

std::vector<std::byte> pack_coordinates(std::span<const uint32_t> coordinates, unsigned bits) {
    const size_t size = get_coordinate_bytes(bits);
    std::vector<std::byte> packed(coordinates.size() * size);
    const auto pack = [&]<class Stored>(Stored /*type*/) {
        for (std::byte* destination = packed.data(); const uint32_t value : coordinates) {
            const auto stored = static_cast<Stored>(value);
            std::memcpy(std::exchange(destination, destination + sizeof stored), &stored, sizeof stored);
        }
    };
    size == 1 ? pack(uint8_t{}) : size == 2 ? pack(uint16_t{}) : pack(uint32_t{});
    return packed;
}

void unpack_coordinates(std::span<const std::byte> packed, unsigned bits, std::span<uint32_t> coordinates) {
    const size_t size = get_coordinate_bytes(bits);
    for (size_t offset = 0; uint32_t& value : coordinates) {
        value = 0;
        for (size_t byte = 0; byte < size; ++byte)
            value |= static_cast<uint32_t>(packed[offset++]) << 8 * byte;
        value &= make_low_mask(bits);
    }
}

}  // namespace nearsim
