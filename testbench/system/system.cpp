#include "nearsim/testbench/system/system.h"

#include <fmt/format.h>

#include <algorithm>

#include "nearsim/core/error.h"
#include "nearsim/cosim/adapter.h"
#include "nearsim/cosim/transactor.h"
#include "nearsim/modules/memory/memory.h"
#include "nearsim/testbench/system/driver.h"

namespace nearsim {
namespace {

// The kernel converts an exception from a process into an sc_report, which loses the exception's type.
std::exception_ptr process_exception;

void handle_report(const sc_core::sc_report& report, const sc_core::sc_actions& actions) {
    // The testbench prints the blocks' warnings in the summary, and their errors from the exceptions.
    if (std::string_view(report.get_msg_type()).starts_with(report_type_prefix)) return;
    if (!process_exception) process_exception = std::current_exception();
    sc_core::sc_report_handler::default_handler(report, actions);
}

/// Also installs the report handler, because blocks can report while they are constructed.
Context prepare_context(const Scenario& scenario, const std::shared_ptr<Observer>& observer) {
    sc_core::sc_report_handler::set_handler(handle_report);
    return {Clock::from_hertz(scenario.system.clock_hz),
            scenario.timing == Scenario::TimingLevel::at ? Timing::at : Timing::lt, scenario.seed,
            scenario.technology, observer};
}

}  // namespace

System::System(const Scenario& scenario, const std::vector<uint64_t>& bases,
               const std::shared_ptr<Observer>& observer)
    : ElaboratedSystem(scenario.system, prepare_context(scenario, observer), scenario.links),
      scenario_(scenario) {
    const Context context = prepare_context(scenario, std::make_shared<Observer>());
    for (const Scenario::Job& job : scenario.jobs) {
        job.workload->check_wiring(scenario.system, job.controller);
        check_capacity(job);
        auto& accelerator = dynamic_cast<Accelerator&>(*blocks[job.controller]);
        const auto program = [this, &job](Driver& driver) {
            if (is_start_deferred_) sc_core::wait(start_event_);
            job.workload->drive(driver);
            if (--running_driver_count_ == 0) sc_core::sc_pause();
        };
        auto driver = std::make_unique<Driver>(fmt::format("{}-driver", accelerator.basename()).c_str(),
                                               context, accelerator, bases[running_driver_count_++], program);
        driver->engine = make_engine(job);
        for (Block* part : driver->engine.blocks) {
            if (part != &accelerator) accelerator.register_sub_block(*part);
        }
        add_link(driver->registers, accelerator.registers);
        drivers_.push_back(std::move(driver));
    }
}

System::~System() = default;

void System::check_capacity(const Scenario::Job& job) const {
    const std::vector<const Memory*> memories = make_engine(job).main_memories;
    uint64_t capacity = 0;
    for (const Memory* memory : memories) capacity += memory->size();
    if (memories.empty() || capacity >= job.required_bytes) return;
    const BlockSpec& memory =
        scenario_.system.blocks[scenario_.system.get_block_index(memories.front()->name())];
    memory.location.fail(
        fmt::format("'{}' has a capacity of {} bytes, but the data and results require {} bytes", memory.name,
                    capacity, job.required_bytes));
}

void System::defer_start() {
    bind_links();
    is_start_deferred_ = true;
}

void System::simulate(Recorder* recorder) {
    bind_links(recorder);
    if (is_start_deferred_) start_event_.notify(sc_core::SC_ZERO_TIME);
    try {
        sc_core::sc_start();
    } catch (const sc_core::sc_report&) {
        if (process_exception) std::rethrow_exception(process_exception);
        throw;
    }
    finish_monitors();
    for (Transactor* rtl : get_transactors()) rtl->finish();
    if (running_driver_count_ > 0)
        throw CheckError(fmt::format("deadlock at {} ps: {} workload(s) did not complete", get_kernel_time(),
                                     running_driver_count_));
}

std::vector<Transactor*> System::get_transactors() const {
    std::vector<Transactor*> all;
    for (const auto& block : blocks) {
        if (auto* adapter = dynamic_cast<Twin*>(block.get())) all.push_back(&adapter->get_transactor());
    }
    return all;
}

Engine System::make_engine(const Scenario::Job& job) const {
    Engine engine;
    for (const size_t index : job.blocks) {
        (scenario_.system.blocks[index].is_memory() ? engine.memories : engine.blocks)
            .push_back(blocks[index].get());
    }
    for (const size_t index : scenario_.system.find_leaf_targets(job.controller, "dma")) {
        if (const auto* memory = dynamic_cast<const Memory*>(blocks[index].get()))
            engine.main_memories.push_back(memory);
    }
    return engine;
}

}  // namespace nearsim
