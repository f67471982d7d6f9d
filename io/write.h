#pragma once

#include <filesystem>

#include "nearsim/io/dataset.h"

namespace nearsim {

/// Writes the features, and any targets as the last column, losslessly as .csv, .tsv, .txt, .xyz, .ply, .npy
/// or .bin. Throws InputError if the format cannot represent the data, and std::system_error on an I/O error.
/// On failure, an existing file is unchanged.
void write_dataset(const std::filesystem::path& file, const Dataset& dataset);

}  // namespace nearsim
