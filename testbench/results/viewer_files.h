#pragma once

// Auxiliary files for viewing a waveform in GTKWave.

#include "nearsim/cosim/divergence.h"
#include "nearsim/testbench/results/result_folder.h"

namespace nearsim {

/// Writes a GTKWave save file that opens `dump` at time `from` and shows the signals in `groups`. `marker` is
/// the marker time, or `invalid_tick` for none.
void write_save_file(const std::filesystem::path& path, const std::filesystem::path& dump,
                     const std::vector<std::vector<std::string>>& groups, Tick from, Tick marker);

/// Replaces a value change dump with wave.fst.
std::filesystem::path convert_to_fst(ResultDirectory& directory, const std::filesystem::path& dump);

/// Writes divergence.vcd and its save file. Returns a line for the error message, with the command to view
/// them.
std::string write_divergence(ResultDirectory& directory, const Divergence& divergence);

}  // namespace nearsim
