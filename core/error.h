#pragma once

#include <stdexcept>
#include <string>

namespace nearsim {

/// An invalid scenario, option or data file. The message starts with the source location. Exit status 2.
struct InputError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// A scoreboard mismatch or a protocol violation. Exit status 3.
struct CheckError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The exit status and message of a command or sweep point that ended with an exception.
struct Failure {
    static Failure from_exception(const std::exception& error);

    int status;
    std::string message;
};

}  // namespace nearsim
