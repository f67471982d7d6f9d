#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nearsim {

/// Parses text such as "010", "1e6", "1_000", "0x40", "64 KiB" or "800MHz" and converts it to `unit`. A long
/// double represents every 64-bit integer exactly.
std::optional<long double> parse_quantity(std::string_view text, std::string_view unit);

/// Returns the shortest text that parse_quantity() parses back exactly, such as "64 KiB".
std::string format_quantity(long double value, std::string_view unit);

}  // namespace nearsim
