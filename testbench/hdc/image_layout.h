#pragma once

#include "nearsim/algorithms/distrihd/shape.h"
#include "nearsim/algorithms/matrix.h"
#include "nearsim/core/parameters.h"

namespace nearsim {

/// The image layout of a sample's values.
struct ImageLayout {
    enum class Channels { automatic, last, first };

    ImageShape shape;
    bool channels_first = false;

    /// The `image:` section.
    struct Options {
        std::vector<double> shape;
        Channels channels = Channels::automatic;

        void declare(Parameters& parameters);
        /// `file_shape` is the shape of a sample in the data file. `section` is the `image:` node, for
        /// errors.
        ImageLayout resolve_layout(std::vector<size_t> file_shape, const Node& section) const;
    };

    /// Converts channels-first images to interleaved channels, in place.
    void interleave_channels(Matrix<uint8_t>& images) const;
};

}  // namespace nearsim
