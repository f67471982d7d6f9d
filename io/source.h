#pragma once

#include <fmt/core.h>

#include <string_view>

#include "nearsim/core/error.h"
#include "nearsim/io/read.h"

namespace nearsim {

/// Maximum number of columns in a file, including unselected ones.
inline constexpr size_t max_fields = 4 * max_dimensions;

/// The input of a format reader: file name, content and options.
struct ReaderInput {
    std::string name;
    std::string_view bytes;
    ReadOptions options;       ///< The format is resolved, and there is no label file.
    bool labels_only = false;  ///< The input is a label file, so no features are read.
    bool format_is_explicit = false;

    /// Returns whether the format is a point cloud: the default features are x, y and z, and points with NaN
    /// or Inf are dropped.
    bool is_point_cloud() const {
        const Format format = options.format;
        return format == Format::kitti || format == Format::ply || format == Format::pcd ||
               format == Format::xyz;
    }

    template <class... Args>
    [[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) const {
        throw InputError(name + ": " + fmt::format(message, std::forward<Args>(args)...));
    }

    template <class... Args>
    [[noreturn]] void fail_at(size_t line, fmt::format_string<Args...> message, Args&&... args) const {
        throw InputError(fmt::format("{}:{}: ", name, line) +
                         fmt::format(message, std::forward<Args>(args)...));
    }

    /// Returns `rows` capped by options.limit. Throws InputError if `rows` exceeds max_points.
    size_t apply_row_limit(size_t rows) const {
        if (rows > max_points) fail("point count {} exceeds the limit of {}", rows, max_points);
        return options.limit == 0 ? rows : std::min(rows, options.limit);
    }
};

// The point-cloud readers keep NaN and Inf; read_dataset() drops those points.
Dataset read_kitti(const ReaderInput& source);
Dataset read_ply(const ReaderInput& source);
Dataset read_pcd(const ReaderInput& source);
Dataset read_table(const ReaderInput& source);
Dataset read_npy(const ReaderInput& source);
Dataset read_idx(const ReaderInput& source);
Dataset read_vecs(const ReaderInput& source);

bool has_idx_magic(std::string_view bytes);
inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Reads a text file with one label per line. `rows` is the row count of the data file.
Dataset read_label_lines(const ReaderInput& source, size_t rows);

}  // namespace nearsim
