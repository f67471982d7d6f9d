#include "nearsim/core/quantity.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace nearsim {
namespace {

struct Unit {
    std::string_view name;
    std::string_view base;
    long double scale;
    bool use_for_output = false;
};

// Sorted in descending order within each base unit, so that formatting picks the largest exact divisor.
constexpr auto known_units = std::to_array<Unit>({
    {"TiB", "B", 0x1p40L, true},
    {"GiB", "B", 0x1p30L, true},
    {"MiB", "B", 0x1p20L, true},
    {"KiB", "B", 0x1p10L, true},
    {"B", "B", 1},
    {"kB", "B", 1e3L},
    {"MB", "B", 1e6L},
    {"GB", "B", 1e9L},
    {"Mbit", "bit", 1e6L, true},
    {"kbit", "bit", 1e3L, true},
    {"bit", "bit", 1},
    {"GHz", "Hz", 1e9L, true},
    {"MHz", "Hz", 1e6L, true},
    {"kHz", "Hz", 1e3L, true},
    {"Hz", "Hz", 1},
    {"s", "ps", 1e12L},
    {"ms", "ps", 1e9L},
    {"us", "ps", 1e6L},
    {"µs", "ps", 1e6L},
    {"ns", "ps", 1e3L},
    {"ps", "ps", 1},
    {"uJ", "fJ", 1e9L},
    {"nJ", "fJ", 1e6L},
    {"pJ", "fJ", 1e3L},
    {"fJ", "fJ", 1},
});

const Unit* find_unit(std::string_view name) {
    const auto* found = std::ranges::find(known_units, name, &Unit::name);
    return found == known_units.end() ? nullptr : found;
}

/// Formats an integral value. Formatting an integer type is much faster than formatting a long double.
std::string format_integer(long double value) {
    return std::abs(value) < 0x1p100L ? fmt::format("{}", static_cast<__int128_t>(value))
                                      : fmt::format("{:.0f}", value);
}

}  // namespace

std::optional<long double> parse_quantity(std::string_view text, std::string_view unit) {
    std::string digits(text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0));
    std::erase(digits, '_');
    const bool hex = digits.starts_with("0x");
    // In hexadecimal, from_chars would also accept a sign, a fraction and a binary exponent.
    if (hex && digits.find_first_of("-.pP") < digits.find(' ')) return std::nullopt;
    long double value = 0;
    const char* end = digits.data() + digits.size();
    const auto [number_end, error] = std::from_chars(
        digits.data() + (hex ? 2 : 0), end, value, hex ? std::chars_format::hex : std::chars_format::general);
    if (error != std::errc{} || !std::isfinite(value)) return std::nullopt;

    std::string_view suffix(number_end, end);
    // Values copied from web pages or documents may contain no-break spaces.
    for (const std::string_view space : {" ", "\u00a0", "\u202f"}) {
        while (suffix.starts_with(space)) suffix.remove_prefix(space.size());
    }
    if (suffix.empty() || suffix == unit) return value;
    const Unit* source_unit = find_unit(suffix);
    const Unit* target_unit = find_unit(unit);
    if (source_unit == nullptr || target_unit == nullptr || source_unit->base != target_unit->base)
        return std::nullopt;
    // Round to double, so that 0.1 kbit is exactly 100 bit.
    return static_cast<double>(value * source_unit->scale / target_unit->scale);
}

std::string format_quantity(long double value, std::string_view unit) {
    for (const Unit& candidate : known_units) {
        if (candidate.use_for_output && candidate.base == unit && value != 0 &&
            std::fmod(value, candidate.scale) == 0) {
            return fmt::format("{} {}", format_integer(value / candidate.scale), candidate.name);
        }
    }
    const bool is_integer = value == std::floor(value) && std::abs(value) <= 0x1p64L;
    const auto number = is_integer ? format_integer(value) : fmt::format("{}", static_cast<double>(value));
    return find_unit(unit) != nullptr ? fmt::format("{} {}", number, unit) : number;
}

}  // namespace nearsim
