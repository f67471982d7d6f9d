#pragma once

#include <memory>
#include <set>
#include <string>
#include <systemc>
#include <utility>
#include <vector>

#include "nearsim/core/clock.h"
#include "nearsim/core/observer.h"
#include "nearsim/core/report.h"
#include "nearsim/core/technology.h"

namespace nearsim {

enum class Timing { lt, at };

/// System-wide settings and services that are passed to every block.
struct Context {
    Clock clock{};
    Timing timing = Timing::lt;  ///< level of the block's initiators; targets support both
    uint64_t seed = 1;
    std::shared_ptr<const Technology> technology = std::make_shared<Technology>();
    std::shared_ptr<Observer> observer = std::make_shared<Observer>();
};

/// A derived result, such as a bandwidth, as opposed to an event count.
struct Metric {
    std::string name;
    double value;
};

class Counter;
class Action;
class Register;
class Socket;

/// Base class of hardware blocks. Counters, actions, probes, registers and sockets are data members that add
/// themselves to the lists below on construction.
class Block : public sc_core::sc_module {
public:
    Block(const sc_core::sc_module_name& name, Context context)
        : sc_module(name), context_(std::move(context)) {}

    /// Returns the components that determine the block's area, leakage and clock energy.
    virtual Bill inventory() const = 0;
    /// Returns static power that the technology table does not cover, such as DRAM standby power.
    virtual double get_standby_power_mw() const { return 0; }
    /// Returns the components on the longest register-to-register path, which limits the clock frequency.
    virtual Bill critical_path() const { return {}; }
    /// Updates counts that depend only on elapsed time, such as refreshes, up to `now`.
    virtual void settle(Tick /*now*/) {}
    virtual std::vector<Metric> get_metrics(Tick /*elapsed*/) const { return {}; }

    const Context& get_context() const { return context_; }
    const Clock& clock() const { return context_.clock; }
    Observer& get_observer() const { return *context_.observer; }

    /// Accumulated busy time, from which the utilisation is computed.
    Tick busy = 0;
    /// Warnings about the accuracy of the block's results in this run.
    std::set<std::string> warnings;

    std::vector<Counter*> counters;
    std::vector<Action*> actions;
    std::vector<Probe*> probes;
    std::vector<Register*> register_map;
    std::vector<Socket*> sockets;

protected:
    /// Adds `message` to `warnings`, and reports it through SC_REPORT_WARNING the first time.
    void add_warning(const std::string& message) {
        if (warnings.insert(message).second) report_warning(name(), message);
    }
    /// Adds `cycles` to the busy time and returns the end time, `start` + `cycles` * period.
    Tick work(Tick start, uint64_t cycles) {
        busy += clock().ticks(cycles);
        return start + clock().ticks(cycles);
    }

private:
    Context context_;
};

/// A named member of a block. Not copyable or movable, because the block stores a pointer to it.
class Member {
public:
    Member(std::string member_name, std::string member_help)
        : name(std::move(member_name)), help(std::move(member_help)) {}
    Member(const Member&) = delete;
    Member& operator=(const Member&) = delete;

    const std::string name;
    const std::string help;
};

/// Returns the SystemC simulation time. The time resolution must be 1 ps, SystemC's default.
inline Tick get_kernel_time() { return sc_core::sc_get_curr_simcontext()->time_stamp().value(); }

/// Returns the delay from the kernel time to `time`, or zero if `time` is not in the future.
inline sc_core::sc_time get_delay_until(Tick time) {
    const Tick now = get_kernel_time();
    return time > now ? sc_core::sc_time::from_value(time - now) : sc_core::SC_ZERO_TIME;
}

}  // namespace nearsim
