#pragma once

#include "nearsim/system/elaborated_system.h"
#include "nearsim/system/shared_parameters.h"
#include "nearsim/testbench/scenario/scenario.h"
#include "nearsim/testbench/system/engine.h"

namespace nearsim {

class Driver;
class Transactor;

/// Prepares one workload and returns its memory footprint. Adds the values that it provides to `shared`.
Workload::Footprint prepare_workload(const SystemSpec& system, Scenario::Job& job, SharedParameters& shared);
/// Prepares each workload, sets the blocks' imported parameters, and returns each workload's base address.
std::vector<uint64_t> prepare_jobs(Scenario& scenario);

/// The instantiated and connected blocks of a scenario, with one driver per accelerator. A process can
/// contain only one System, apart from those that call defer_start().
class System : public ElaboratedSystem {
public:
    System(const Scenario& scenario, const std::vector<uint64_t>& bases,
           const std::shared_ptr<Observer>& observer);
    ~System();

    /// Simulates until every driver has finished. Rethrows exceptions from blocks and drivers. `recorder` may
    /// be null.
    void simulate(Recorder* recorder);
    /// Binds the sockets now and keeps the system idle, while other systems run, until simulate() is called.
    void defer_start();
    Engine make_engine(const Scenario::Job& job) const;
    /// Returns the driver of the job with index `job`.
    const Driver& get_driver(size_t job) const { return *drivers_[job]; }
    /// Returns the transactors of the blocks with `model: rtl`.
    std::vector<Transactor*> get_transactors() const;

private:
    void check_capacity(const Scenario::Job& job) const;

    const Scenario& scenario_;
    std::vector<std::unique_ptr<Driver>> drivers_;
    size_t running_driver_count_ = 0;
    bool is_start_deferred_ = false;
    sc_core::sc_event start_event_;
};

}  // namespace nearsim
