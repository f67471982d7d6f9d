#pragma once

#include <filesystem>

#include "nearsim/algorithms/hdc/memory_image.h"

namespace nearsim {

/// Writes `image` for Verilog's `$readmemh` into `reg [width-1:0] memory [0:words-1]`.
void write_readmemh(const std::filesystem::path& file, const MemoryImage& image);

/// Reads a `$readmemh` file; comments, underscores and `@address` are supported. The words must be contiguous
/// from address 0, and their count must be in [min_words, max_words]. Any other input, including x and z
/// digits, throws InputError.
MemoryImage read_readmemh(const std::filesystem::path& file, size_t min_words, size_t max_words,
                          size_t width);

}  // namespace nearsim
