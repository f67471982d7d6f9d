#include "nearsim/cosim/watchdog.h"

#include <fmt/format.h>

#include <condition_variable>
#include <ctime>
#include <utility>

namespace nearsim {

Watchdog::Watchdog(std::string block, Clock clock)
    : block_(std::move(block)),
      clock_(clock),
      thread_([this](const std::stop_token& stop_token) { monitor_calls(stop_token); }) {}

void Watchdog::monitor_calls(const std::stop_token& stop_token) const {
    // The limit is in CPU time, so that a suspended or blocked process is not terminated.
    constexpr std::clock_t timeout_seconds = 10;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any wakeup;
    uint64_t previous_call = 0;
    std::clock_t call_start_time = 0;
    while (!wakeup.wait_for(lock, stop_token, std::chrono::milliseconds(500),
                            [&] { return stop_token.stop_requested(); })) {
        const uint64_t call = active_call_;
        if (std::exchange(previous_call, call) != call || call == 0) call_start_time = std::clock();
        if (std::clock() - call_start_time < timeout_seconds * CLOCKS_PER_SEC) continue;
        fmt::print(stderr,
                   "nearsim: {}: the RTL hangs in cycle {}: evaluation did not finish in {} CPU seconds; "
                   "check for an infinite loop\n",
                   block_, call_time_ / clock_.period, timeout_seconds);
        std::_Exit(3);
    }
}

}  // namespace nearsim
