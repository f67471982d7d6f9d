#include "nearsim/testbench/system/slowdowns.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "nearsim/testbench/system/driver.h"

namespace nearsim {
namespace {

bool has_shared_block(const Scenario& design, const Scenario::Job& job) {
    return std::ranges::any_of(design.jobs, [&](const Scenario::Job& other) {
        return &other != &job && std::ranges::find_first_of(job.blocks, other.blocks) != job.blocks.end();
    });
}

/// Returns a system with only the blocks of `job`. The blocks keep the sizes that they have in the design.
Workload::Baseline make_isolated_system(const Scenario& design, const Scenario::Job& job) {
    Workload::Baseline isolated{"alone", {}, job.pipeline->make_workload()};
    isolated.system.add(design.system.blocks[job.controller]);
    for (const size_t index : job.blocks) {
        if (index != job.controller) isolated.system.add(design.system.blocks[index]);
    }
    for (const LinkSpec& link : design.system.links) {
        if (std::ranges::binary_search(job.blocks, design.system.get_block_index(link.from.block)))
            isolated.system.links.push_back(link);
    }
    const Workload::Setting& setting = job.workload->setting;
    Parameters::from_config(*isolated.workload).read(setting.keys);
    isolated.workload->setting = {setting.seed, Verify::off, setting.keys};
    return isolated;
}

Scenario& load_and_prepare(Scenario& isolated) {
    isolated.jobs.front().workload->load();
    SharedParameters shared(isolated.system, isolated.jobs.front().blocks);
    prepare_workload(isolated.system, isolated.jobs.front(), shared);
    return isolated;
}

}  // namespace

/// An sc_module, so that its block names do not collide with those of the design.
struct Slowdowns::IsolatedSystem : sc_core::sc_module {
    IsolatedSystem(const sc_core::sc_module_name& scope, const Scenario& design, const Scenario::Job& job,
                   Address base)
        : sc_module(scope),
          scenario(design, make_isolated_system(design, job)),
          system(load_and_prepare(scenario), {base}, std::make_shared<Observer>()) {
        system.defer_start();
    }

    Scenario scenario;
    System system;
};

Slowdowns::Slowdowns(const Scenario& design, const System& shared) : design_(design), shared_(shared) {
    for (size_t index = 0; design.system.slowdowns && index < design.jobs.size(); ++index) {
        const Scenario::Job& job = design.jobs[index];
        if (!has_shared_block(design, job)) continue;
        const std::string scope = design.system.blocks[job.controller].name + "-alone";
        isolated_systems_[index] =
            std::make_unique<IsolatedSystem>(scope.c_str(), design, job, shared.get_driver(index).base);
    }
}

Slowdowns::~Slowdowns() = default;

bool Slowdowns::run(Json& summary) const {
    for (const auto& [index, isolated_system] : isolated_systems_) {
        isolated_system->system.simulate(nullptr);
        const uint64_t shared = shared_.get_driver(index).job_cycles,
                       isolated = isolated_system->system.get_driver(0).job_cycles;
        const auto add_to = [&](Json& report) {
            report["counters"].update({{"shared_job_cycles", shared}, {"alone_job_cycles", isolated}});
            report["metrics"]["slowdown"] = static_cast<double>(shared) / static_cast<double>(isolated);
        };
        add_to(summary["workloads"][design_.system.blocks[design_.jobs[index].controller].name]);
        if (index == 0) add_to(summary);
    }
    return !isolated_systems_.empty();
}

}  // namespace nearsim
