#pragma once

#include <string>

namespace nearsim {

/// Generates a C header with the registers and constants of every registered Accelerator. Instantiates one
/// block of each registered type.
std::string generate_register_header();

}  // namespace nearsim
