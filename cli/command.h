#pragma once

namespace nearsim {

/// Runs the `nearsim` command. Returns the exit status: 0 success, 2 invalid input, 3 failed scoreboard or
/// protocol check, 1 any other error.
int run_command(int argc, char** argv);

}  // namespace nearsim
