#include "nearsim/testbench/hdc/image_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "nearsim/io/dataset.h"

namespace nearsim {

void ImageLayout::Options::declare(Parameters& parameters) {
    parameters.add_number_list(
        "shape", shape, {1, max_dimensions}, "",
        "Image shape [height, width], optionally with channels first or last; if empty, the shape in the "
        "file, or a square");
    parameters.choice("channels", channels, {"auto", "last", "first"},
                      "Position of the channel axis in `shape`; auto selects the smaller end");
    const auto is_integer = [](double size) { return size == std::floor(size); };
    parameters.rule(
        "shape",
        [this, is_integer] {
            return shape.size() != 1 && shape.size() <= 3 && std::ranges::all_of(shape, is_integer);
        },
        "must be a list of 2 or 3 integers");
}

ImageLayout ImageLayout::Options::resolve_layout(std::vector<size_t> file_shape, const Node& section) const {
    const auto compute_product = [](const auto& sizes) {
        return std::accumulate(sizes.begin(), sizes.end(), size_t{1}, std::multiplies());
    };
    const size_t value_count = compute_product(file_shape);
    std::vector<size_t> sizes =
        shape.empty() ? std::move(file_shape) : std::vector<size_t>(shape.begin(), shape.end());
    if (sizes.size() == 1) sizes.assign(2, std::lround(std::sqrt(value_count)));
    if (sizes.size() == 2) sizes.insert(channels == Channels::first ? sizes.begin() : sizes.end(), 1);
    if (sizes.size() != 3 || compute_product(sizes) != value_count) {
        section.nearest("shape").fail(
            fmt::format("DistriHD requires images: image.shape must be a height, a width and optional "
                        "channels whose product equals a sample's {} values",
                        value_count));
    }
    const bool is_channels_first =
        channels == Channels::automatic ? sizes[0] < sizes[2] : channels == Channels::first;
    return is_channels_first ? ImageLayout{{sizes[1], sizes[2], sizes[0]}, true}
                             : ImageLayout{{sizes[0], sizes[1], sizes[2]}};
}

void ImageLayout::interleave_channels(Matrix<uint8_t>& images) const {
    const size_t pixel_count = shape.height * shape.width;
    for (size_t row = 0; channels_first && shape.channels > 1 && row < images.rows(); ++row) {
        const auto image = images.row(row);
        const std::vector planes(image.begin(), image.end());
        for (size_t i = 0; i < planes.size(); ++i)
            image[i % pixel_count * shape.channels + i / pixel_count] = planes[i];
    }
}

}  // namespace nearsim
