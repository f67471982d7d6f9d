#include "nearsim/cosim/vectors.h"

#include <fmt/format.h>

#include "nearsim/core/file.h"
#include "nearsim/cosim/pin_driver.h"

namespace nearsim {
namespace {

std::string format_hex_words(const std::vector<uint64_t>& words) {
    const std::string digits = fmt::format("0{:016x}", fmt::join(words.rbegin(), words.rend(), ""));
    return digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

/// Returns the SystemVerilog functions that map a stream index to its name, and a bit position to its field.
std::string make_name_functions(const Interface& interface) {
    std::string streams, fields;
    for (size_t stream_index = 0; const Stream& stream : interface.streams) {
        streams +=
            fmt::format("    if (stream == {}) get_stream_name = \"{}\";\n", stream_index, stream.name);
        for (const Field& field : stream.fields) {
            fields += fmt::format(
                "    if (stream == {0} && position >= {1}) get_field = {{\"{2}\", 32'd{1}, 32'd{3}, "
                "32'd{4}}};\n",
                stream_index, field.offset, stream.get_port_name(field.name), field.width, field.count);
        }
        ++stream_index;
    }
    return fmt::format(R"(  localparam int NAME_BITS = 8 * 32;
  function automatic [NAME_BITS-1:0] get_stream_name(input int stream);
{}  endfunction
  // Returns the concatenation of the field name, bit offset, element width and element count.
  function automatic [NAME_BITS+95:0] get_field(input int stream, input int position);
{}  endfunction
)",
                       streams, fields);
}

std::string make_vectors_package(const std::string& block, const Interface& interface, uint64_t timeout) {
    std::string is_output, offsets;
    for (const Stream& stream : interface.streams) {
        is_output.insert(0, stream.direction == Stream::out ? "1" : "0");
        offsets.insert(0, fmt::format("{:08x}", 64 * stream.first_word));
    }
    return fmt::format(
        "package nearsim_vectors;\n"
        "  localparam int STREAMS = {0}, INPUT_BITS = {1}, OUTPUT_BITS = {2};\n"
        "  localparam int RESET_CYCLES = {3}, TIMEOUT = {4};\n"
        "  localparam logic [{0}-1:0] IS_OUTPUT = {0}'b{5};\n"
        "  localparam logic [32*{0}-1:0] OFFSETS = {6}'h{7};\n"
        "  localparam VECTORS = \"{8}.vectors\";\n{9}endpackage\n\n",
        interface.streams.size(), 64 * interface.input_words, 64 * interface.output_words,
        PinDriver::reset_cycles, timeout, is_output, 4 * offsets.size(), offsets, block,
        make_name_functions(interface));
}

}  // namespace

VectorFile::VectorFile(const OutputFileRegistrar& register_output_file, const std::string& block,
                       const Interface& interface, const RtlDesign& design, uint64_t timeout)
    : path_(register_output_file(block + ".vectors")), file_(path_) {
    write_file(register_output_file(block + ".testbench.sv"),
               "`timescale 1ns / 1ps\n" + design.defines + make_vectors_package(block, interface, timeout) +
                   design.verilog_text + std::string(get_builtin_rtl("testbench.sv")));
    file_ << "nearsim-vectors 2\n";
}

VectorFile::~VectorFile() {
    if (file_.is_open()) write_end_line(false);
}

void VectorFile::write_beat(size_t stream, const Beat& beat) {
    file_ << fmt::format("{} {} {} {} {}\n", stream, beat.preceding_beat_count, beat.cycle,
                         format_hex_words(beat.data), format_hex_words(beat.compare_mask));
    ++beat_count;
}

void VectorFile::write_end_line(bool is_complete) {
    file_ << "end " << beat_count << (is_complete ? " 1\n" : " 0\n");
    file_.close();
}

void VectorFile::close(bool is_complete) {
    write_end_line(is_complete);
    if (!file_) throw_write_error(path_);
}

}  // namespace nearsim
