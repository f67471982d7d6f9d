#pragma once

#include <string_view>

namespace nearsim {

/// Makes SIGINT, SIGTERM and SIGHUP exit the process immediately, with a message and status 1.
void exit_on_interrupt();
/// Restores the default actions of these signals, for a child process whose parent prints the message.
void reset_signal_handlers();

/// While an InterruptGuard exists, the first of these signals is deferred until throw_if_interrupted(), so
/// that output files are closed cleanly. A second signal gets the previously installed action.
class InterruptGuard {
public:
    InterruptGuard();
    InterruptGuard(const InterruptGuard&) = delete;
    ~InterruptGuard();

    /// Throws if a signal has been received. `message_suffix` is appended to the message.
    static void throw_if_interrupted(std::string_view message_suffix = "");
};

}  // namespace nearsim
