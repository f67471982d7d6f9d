#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "nearsim/io/dataset.h"

namespace nearsim {

enum class Format { automatic, kitti, ply, pcd, xyz, table, npy, idx, fvecs, bvecs };
enum class Header { automatic, yes, no };
enum class Labels { none, text, numbers };

/// Partition `index` of `partition_count` contiguous row ranges of nearly equal size.
struct RowPartition {
    size_t index = 0;
    size_t partition_count = 1;

    size_t get_first_row(size_t rows) const { return rows * index / partition_count; }
    size_t get_row_count(size_t rows) const {
        return rows * (index + 1) / partition_count - get_first_row(rows);
    }
};

/// Error messages use these member names, except that `label_file` is called "labels".
struct ReadOptions {
    Format format = Format::automatic;
    /// Feature columns: names, 0-based indices, or inclusive ranges such as "2-9". If empty: x, y and z for a
    /// point cloud, otherwise all columns except the label.
    std::vector<std::string> columns;

    Labels labels = Labels::none;
    std::string label_column;          ///< A name or a 0-based index. Empty: the last column.
    std::filesystem::path label_file;  ///< Separate label file; if set, `label_column` refers to it.

    Header header = Header::automatic;
    char separator = 0;  ///< 0: detect it. ' ': any run of spaces and tabs.
    char decimal = 0;    ///< '.' or ','. 0: detect it.

    size_t limit = 0;        ///< Keep the first `limit` rows, including dropped points. 0: all.
    RowPartition partition;  ///< The part of those rows to load; other rows are not parsed or stored.
};

/// Reads any format listed in docs/inputs.md. Throws InputError on invalid input or if no row is usable.
Dataset read_dataset(const std::filesystem::path& file, const ReadOptions& options = {});

}  // namespace nearsim
