// Generates the SystemVerilog wrapper of a block. design_build.cpp compiles the wrapper into a Model.
#include "nearsim/cosim/design.h"

#include <fmt/format.h>

#include <algorithm>

#include "nearsim/cosim/port_map.h"

namespace nearsim {
namespace {

std::string format_range(size_t width) { return width == 1 ? "" : fmt::format("[{}:0] ", width - 1); }

/// Returns the text of nearsim_top before the DUT instance: one wire per port, connected to the `inputs` or
/// `outputs` vector.
///
/// Verilator re-evaluates all logic that depends on a top-level input on every eval(), even if the input is
/// unchanged. The inputs are therefore registered, so that this logic is evaluated once per cycle, together
/// with the clock edge.
std::string make_top_header(const Interface& interface) {
    std::string text = fmt::format(
        "module nearsim_top (input wire clk, input wire [{0}:0] inputs, output wire [{1}:0] outputs);\n"
        "`ifdef NEARSIM_MODEL\n  logic [{0}:0] applied = 0;\n"
        "  always @(posedge inputs[{2}], negedge inputs[{2}]) applied <= inputs;\n"
        "`else\n  wire [{0}:0] applied = inputs;\n`endif\n",
        64 * interface.input_words - 1, 64 * interface.output_words - 1, Model::change_bit);
    for (const Pin& pin : get_pins(interface)) {
        const std::string bits = fmt::format("[{}+:{}]", pin.offset, pin.width);
        text += fmt::format("  wire {}{}", format_range(pin.width), pin.name);
        text += pin.is_input ? " = applied" + bits + ";\n"
                             : ";\n  assign outputs" + bits + " = " + pin.name + ";\n";
    }
    return text;
}

std::string make_builtin_instance(const Interface& interface) {
    StringList parameter_assignments;
    for (const auto& [name, value] : interface.parameters)
        parameter_assignments.push_back(fmt::format(".{}({})", name, value));
    return fmt::format("  {} #({}) dut (.*);\n", interface.module, fmt::join(parameter_assignments, ", "));
}

/// Returns the source of the built-in modules that `text` instantiates, transitively. A built-in module named
/// `user_module_name` is skipped, because the user's module overrides it.
std::string collect_builtin_modules(const std::string& text, const std::string& user_module_name) {
    std::string modules;
    for (bool changed = true; std::exchange(changed, false);) {
        for (const BuiltInFile& file : get_builtin_rtl()) {
            const std::string name(file.name.substr(0, file.name.find('.')));
            if (file.directory != "rtl" || name == user_module_name ||
                modules.contains("\nmodule " + name + " "))
                continue;
            const std::string combined_text = text + modules;
            if (!combined_text.contains("  " + name + " #(") &&
                !combined_text.contains("NEARSIM_BDU " + name + "\n"))
                continue;
            modules += file.text;
            changed = true;
        }
    }
    return modules;
}

/// Returns a wrapper module that has the ports of nearsim_bdu and instantiates the user's module.
std::string make_lane_wrapper(const Interface& lane_interface, const PortMap& map) {
    StringList ports{"input wire clk"}, array_signals[2], bdu_signals[2];
    std::string wires;
    size_t bits[2] = {};
    for (const Pin& pin : get_pins(lane_interface)) {
        ports.push_back(fmt::format("{} wire {}{}", pin.is_input ? "input" : "output",
                                    format_range(pin.width), pin.name));
        if (pin.name == "reset") continue;
        wires += fmt::format("  wire {}bdu_{};\n", format_range(pin.width), pin.name);
        if (pin.name.ends_with("_valid") || pin.name.ends_with("_ready")) continue;
        array_signals[pin.is_input].push_back(pin.name);
        bdu_signals[pin.is_input].push_back("bdu_" + pin.name);
        bits[pin.is_input] += pin.width;
    }
    StringList connections{".clk", ".reset"};
    for (const Pin& pin : get_pins(lane_interface)) {
        if (pin.name != "reset") connections.push_back(fmt::format(".{0}(bdu_{0})", pin.name));
    }
    return fmt::format(
        "module nearsim_mapped_bdu (\n    {0});\n{1}endmodule\n\n"
        "module nearsim_user_bdu #(parameter BITS = 0, DIMENSIONS = 0, INTERVAL = 0) (\n    {0});\n{2}"
        "  wire unexpected_valid, transfer_pending;\n  assign bdu_out_ready = 1'b1;\n"
        "  nearsim_bdu_adapter #(.IN_BITS({3}), .OUT_BITS({4})) adapter (.*,\n"
        "    .in_data({{{5}}}),\n    .bdu_in_data({{{6}}}),\n"
        "    .out_data({{{7}}}), .bdu_out_data({{{8}}}));\n"
        "  nearsim_mapped_bdu mapped ({9});\nendmodule\n\n",
        fmt::join(ports, ",\n    "), map.verilog_text, wires, bits[1], bits[0],
        fmt::join(array_signals[1], ", "), fmt::join(bdu_signals[1], ", "), fmt::join(array_signals[0], ", "),
        fmt::join(bdu_signals[0], ", "), fmt::join(connections, ", "));
}

/// Returns the logic in nearsim_top that drives the lane status word; see RtlDesign::has_lane_status.
std::string make_lane_status_logic(const Interface& array) {
    const auto get_parameter = [&](const char* name) {
        return std::ranges::find(array.parameters, name, &Interface::ParameterList::value_type::first)
            ->second;
    };
    return fmt::format(R"(`ifdef NEARSIM_MODEL
  if (1) begin : report
    wire [{0}*{1}-1:0] unexpected_valid, transfer_pending;
    logic [63:0] lane_status;
    for (genvar u = 0; u < {0} * {1}; u++) begin : unit
      assign unexpected_valid[u] = dut.column[u / {1}].lanes.lane[u % {1}].bdu.unexpected_valid;
      assign transfer_pending[u] = dut.column[u / {1}].lanes.lane[u % {1}].bdu.transfer_pending;
    end
    always_comb begin
      lane_status = 0;
      for (int u = {0} * {1}; u > 0; u--) begin
        if (unexpected_valid[u-1]) lane_status[31:0] = u;
        if (transfer_pending[u-1]) lane_status[63:32] = u;
      end
    end
    assign outputs[127:64] = lane_status;
  end
`endif
)",
                       get_parameter("COLUMNS"), get_parameter("LANES"));
}

/// Checks that every data output is either connected or listed in `unchecked`, and that `unchecked` names
/// only existing outputs. An undriven output would be constant 0, and one excluded by accident would hide a
/// mismatch. The array consumes the outputs of a lane, so a lane must drive all of them.
void check_outputs(const UserModule& module, const UserRtl& rtl, const PortMap& map, const Interface& block,
                   const Interface& replaced) {
    const auto get_data_outputs = [](const Interface& interface) {
        StringList signals;
        for (const Stream& stream : interface.streams) {
            if (stream.direction == Stream::in) continue;
            for (const Field& field : stream.fields) signals.push_back(stream.get_port_name(field.name));
        }
        return signals;
    };
    const StringList compared_signals = get_data_outputs(block);
    for (const std::string& signal : rtl.unchecked) {
        if (!std::ranges::contains(compared_signals, signal))
            rtl.location.fail("'unchecked': " + format_unknown_name("output", signal, compared_signals));
    }
    for (const std::string& signal : get_data_outputs(replaced)) {
        if (map.is_connected(signal) || rtl.is_unchecked(signal)) continue;
        rtl.location.fail(fmt::format("no port of module {} is connected to {}{}", module.name, signal,
                                      &replaced == &block ? "; add it to 'ports' or 'unchecked'" : ""));
    }
}

/// Returns the macros passed to Verilator as `define lines, for a simulator that reads the exported testbench
/// before the user's files.
std::string format_defines(const Node& defines) {
    std::string text;
    for (size_t i = 0; i < defines.keys.size(); ++i)
        text += fmt::format("`define {} {}\n", defines.keys[i], defines.items[i].text);
    return text;
}

}  // namespace

RtlDesign::RtlDesign(const Interface& interface, const RtlOptions& options, const Interface* lane_interface)
    : location(options.user.is_given() ? options.user.location : options.location) {
    const bool replaces_lane = options.replaces == RtlOptions::Replaces::bdu;
    if (replaces_lane && lane_interface == nullptr)
        location.fail("rtl.replaces=bdu is supported only for a block of type bdu_array");
    std::string instance = make_builtin_instance(interface);
    std::string macros, user_module_name;
    if (options.user.is_given()) {
        const Interface& replaced = replaces_lane ? *lane_interface : interface;
        const UserModule module(options.user, replaced);
        const PortMap map(module, options.user, replaced);
        user_module_name = module.name;
        verilator_arguments = module.arguments;
        user_source_text = module.contents;
        for (size_t stream_index = 0; stream_index < replaced.streams.size(); ++stream_index) {
            const Stream& stream = replaced.streams[stream_index];
            const bool has_valid = map.is_connected(stream.get_port_name("valid"));
            if (!has_valid && (replaces_lane || stream.direction == Stream::out))
                location.fail(fmt::format("no port of module {} is connected to {}", module.name,
                                          stream.get_port_name("valid")));
            if (replaces_lane) continue;
            if (!has_valid) missing_valid_mask |= uint64_t{1} << stream_index;
            if (!map.is_connected(stream.get_port_name("ready")))
                missing_ready_mask |= uint64_t{1} << stream_index;
        }
        check_outputs(module, options.user, map, interface, replaced);
        defines = format_defines(options.user.defines);
        if (replaces_lane) {
            macros = "`define NEARSIM_BDU nearsim_user_bdu\n";
            verilog_text = make_lane_wrapper(*lane_interface, map);
            instance += make_lane_status_logic(interface);
            has_lane_status = true;
        } else {
            instance = map.verilog_text;
        }
    }
    verilog_text += make_top_header(interface) + instance + "endmodule\n";
    verilog_text = macros + collect_builtin_modules(verilog_text, user_module_name) + verilog_text;
}

}  // namespace nearsim
