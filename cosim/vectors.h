#pragma once

#include <fstream>

#include "nearsim/cosim/design.h"

namespace nearsim {

/// Registers a result file and returns its path.
using OutputFileRegistrar = std::function<std::filesystem::path(const std::string& name)>;

/// Exports the beats of a block to `<block>.vectors`, with the self-checking `<block>.testbench.sv`.
class VectorFile {
public:
    VectorFile(const OutputFileRegistrar& register_output_file, const std::string& block,
               const Interface& interface, const RtlDesign& design, uint64_t timeout);
    ~VectorFile();

    void write_beat(size_t stream, const Beat& beat);
    /// `is_complete` means that the file has every output beat of its input beats. It is false after a
    /// failure.
    void close(bool is_complete);

    uint64_t beat_count = 0;

private:
    void write_end_line(bool is_complete);

    std::filesystem::path path_;
    std::ofstream file_;
};

}  // namespace nearsim
