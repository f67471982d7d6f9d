#include "nearsim/cosim/port_map.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

namespace nearsim {

std::vector<Pin> get_pins(const Interface& interface) {
    std::vector<Pin> pins{{"reset", 1, true, Interface::reset_bit}};
    for (size_t stream_index = 0; const Stream& stream : interface.streams) {
        const bool is_input_stream = stream.direction == Stream::in;
        pins.push_back({stream.get_port_name("valid"), 1, is_input_stream, stream_index});
        pins.push_back({stream.get_port_name("ready"), 1, !is_input_stream, stream_index++});
        for (const Field& field : stream.fields)
            pins.push_back({stream.get_port_name(field.name), field.get_bit_count(), is_input_stream,
                            64 * stream.first_word + field.offset});
    }
    return pins;
}

bool is_verilog_number(const std::string& text) {
    const size_t first = text.starts_with('-') ? 1 : 0;
    const size_t quote = text.find_first_not_of("0123456789_", first);
    if (quote == std::string::npos) return text.size() > first && text[first] != '_';
    return text[quote] == '\'' && quote + 1 < text.size() &&
           text.find_first_not_of("sSoOhH0123456789abcdefABCDEF_", quote + 1) == std::string::npos;
}

PortMap::PortMap(const UserModule& module, const UserRtl& rtl, const Interface& interface)
    : pins_(get_pins(interface)) {
    pins_.push_back({"clk", 1, true, 0});
    StringList names, connections, parameter_assignments;
    for (const UserModule::Port& port : module.ports) names.push_back(port.name);
    for (size_t i = 0; i < rtl.ports.keys.size(); ++i) {
        if (!std::ranges::contains(names, rtl.ports.keys[i]))
            rtl.ports.items[i].fail(module.name + ": " +
                                    format_unknown_name("port", rtl.ports.keys[i], names));
    }
    for (const UserModule::Port& port : module.ports) {
        Node target = Node::make_scalar(port.name);
        target.location = rtl.location;
        if (const Node* mapped = rtl.ports.find(port.name)) {
            target = *mapped;
        } else if (!std::ranges::contains(pins_, port.name, &Pin::name)) {
            if (!port.is_input()) continue;
            rtl.location.fail(
                fmt::format("module {}: input '{}' is missing from 'ports'", module.name, port.name));
        }
        connections.push_back(fmt::format(".{}({})", port.name, connect_port(port, target)));
    }
    tie_off_outputs();
    for (const auto& [name, value] : module.parameters)
        parameter_assignments.push_back(fmt::format(".{}({})", name, value));
    verilog_text += fmt::format("  {} #({}) dut (\n    {});\n", module.name,
                                fmt::join(parameter_assignments, ", "), fmt::join(connections, ",\n    "));
}

PortMap::Slice PortMap::parse_slice(const Node& target) const {
    std::string remaining_text = target.text;
    std::erase(remaining_text, ' ');
    const bool inverted = remaining_text.starts_with('~') || remaining_text.starts_with('!');
    if (inverted) remaining_text.erase(0, 1);
    const std::string name = remaining_text.substr(0, remaining_text.find('['));
    const auto pin = std::ranges::find(pins_, name, &Pin::name);
    if (pin == pins_.end()) {
        StringList known_names;
        for (const Pin& other : pins_) known_names.push_back(other.name);
        target.fail(format_unknown_name("signal", name, known_names));
    }
    remaining_text.erase(0, name.size());
    if (remaining_text.empty()) return {inverted, &*pin, 0, pin->width};

    size_t high = 0, low = 0;
    if (std::sscanf(remaining_text.c_str(), "[%9zu:%9zu", &high, &low) == 1) low = high;
    const bool is_well_formed =
        remaining_text == fmt::format("[{}]", high) || remaining_text == fmt::format("[{}:{}]", high, low);
    if (!is_well_formed || low > high || high >= pin->width)
        target.fail(
            fmt::format("'{:.60}' is not a valid slice of {}[{}:0]", target.text, name, pin->width - 1));
    return {inverted, &*pin, low, high - low + 1};
}

std::string PortMap::connect_port(const UserModule::Port& port, const Node& target) {
    // Other simulators warn when the width of a connection differs from that of its port.
    const auto cast_to_port_width = [&port](const std::string& value, size_t width) {
        return port.width == 0 || port.width == width ? value : fmt::format("{}'({})", port.width, value);
    };
    if (target.text == "open" || target.kind == Node::Kind::null) {
        if (port.is_input())
            target.fail(fmt::format("input '{}' must be connected to a signal or a constant", port.name));
        return "";
    }
    if (is_verilog_number(target.text)) {
        if (!port.is_input())
            target.fail(fmt::format("{} '{}' cannot be connected to the constant {}; set it to 'open'",
                                    port.direction, port.name, target.text));
        return cast_to_port_width(target.text, 0);
    }
    const auto [inverted, pin, low, width] = parse_slice(target);
    if (pin->is_input != port.is_input()) {
        target.fail(fmt::format("'{}' is an {}, but {} is an {}", port.name, port.direction, pin->name,
                                pin->is_input ? "input" : "output"));
    }
    connected_signals_.insert(pin->name);
    const std::string bits = pin->width == 1 ? pin->name : fmt::format("{}[{}+:{}]", pin->name, low, width);
    // The concatenation makes the inversion self-determined, so that it precedes the zero extension.
    if (port.is_input()) return cast_to_port_width(inverted ? "{~" + bits + "}" : bits, width);

    std::vector<bool>& driven = driven_[pin->name];
    driven.resize(pin->width);
    for (size_t bit = low; bit < low + width; ++bit) {
        if (driven[bit]) target.fail(fmt::format("two ports drive bit {} of {}", bit, pin->name));
        driven[bit] = true;
    }
    verilog_text +=
        fmt::format("  wire [{0}:0] from_{1};\n  assign {2} = {{{3}from_{1}}};\n",
                    (port.width == 0 ? width : port.width) - 1, port.name, bits, inverted ? "~" : "");
    return "from_" + port.name;
}

void PortMap::tie_off_outputs() {
    for (const Pin& pin : pins_) {
        if (pin.is_input) continue;
        if (!is_connected(pin.name)) {
            verilog_text +=
                fmt::format("  assign {} = {};\n", pin.name, pin.name.ends_with("_ready") ? 1 : 0);
            continue;
        }
        const std::vector<bool>& driven = driven_[pin.name];
        for (auto low = driven.begin(); (low = std::find(low, driven.end(), false)) != driven.end();) {
            const auto end = std::find(low, driven.end(), true);
            verilog_text +=
                fmt::format("  assign {}[{}+:{}] = 0;\n", pin.name, low - driven.begin(), end - low);
            low = end;
        }
    }
}

}  // namespace nearsim
