#pragma once

#include <string>
#include <string_view>

namespace nearsim {

/// The SystemC message type of a block's reports is this prefix followed by its hierarchical name.
inline constexpr std::string_view report_type_prefix = "nearsim/";

/// Issues an SC_WARNING report for the block or link named `source`.
void report_warning(std::string_view source, const std::string& message);
/// Issues an SC_ERROR report and returns, even if the report's actions include SC_THROW. The caller then
/// signals the error in its documented way: with a status bit or a typed exception.
void report_error(std::string_view source, const std::string& message);
/// Calls report_error(), and then throws a CheckError with the same message.
[[noreturn]] void fail_check(std::string_view source, const std::string& message);

}  // namespace nearsim
