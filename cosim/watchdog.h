#pragma once

#include <atomic>
#include <string>
#include <thread>

#include "nearsim/core/clock.h"

namespace nearsim {

/// Terminates the process with a message and the exit status of a CheckError if a call into a Verilated model
/// does not return. An exception cannot interrupt an infinite loop in the model.
class Watchdog {
public:
    Watchdog(std::string block, Clock clock);

    /// Scope guard for one call into the model at simulated time `time`.
    class CallGuard {
    public:
        CallGuard(Watchdog& watchdog, Tick time) : active_call_(watchdog.active_call_) {
            watchdog.call_time_.store(time, std::memory_order_relaxed);
            active_call_.store(++watchdog.call_count_, std::memory_order_relaxed);
        }
        ~CallGuard() { active_call_.store(0, std::memory_order_relaxed); }

    private:
        std::atomic<uint64_t>& active_call_;
    };

private:
    void monitor_calls(const std::stop_token& stop_token) const;

    std::string block_;
    Clock clock_;
    uint64_t call_count_ = 0;
    std::atomic<uint64_t> active_call_ = 0;  ///< sequence number of the active call; 0 if there is none
    std::atomic<Tick> call_time_ = 0;
    std::jthread thread_;
};

}  // namespace nearsim
