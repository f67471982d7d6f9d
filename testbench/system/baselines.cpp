#include "nearsim/testbench/system/baselines.h"

#include <nlohmann/json.hpp>

#include "nearsim/testbench/system/system.h"

namespace nearsim {

/// An sc_module, so that its block names do not collide with those of the design.
struct Baselines::BaselineSystem : sc_core::sc_module {
    BaselineSystem(const sc_core::sc_module_name& scope, const Scenario& design,
                   const Workload::Baseline& baseline)
        : sc_module(scope),
          baseline_name(baseline.name),
          scenario(design, baseline),
          system(scenario, prepare_jobs(scenario), std::make_shared<Observer>()) {
        system.defer_start();
    }

    /// Simulated time includes the design's run, so only per-job measurements are valid.
    Json run() {
        system.simulate(nullptr);
        Json report;
        scenario.jobs.front().workload->score(system.make_engine(scenario.jobs.front()), report);
        Json metrics = report["metrics"];
        double area_mm2 = 0;
        for (const Account& account : system.accounts) area_mm2 += account.area_mm2();
        metrics["area_mm2"] = area_mm2;
        metrics["verification"] = report["verification"];
        return metrics;
    }

    std::string baseline_name;
    Scenario scenario;
    System system;
};

Baselines::Baselines(const Scenario& design) : design_(design) {
    for (const Scenario::Job& job : design.jobs) {
        auto& job_systems = systems_.emplace_back();
        for (const Workload::Baseline& baseline : job.workload->baselines()) {
            const std::string scope =
                design.system.blocks[job.controller].name + "-baseline-" + baseline.name;
            job_systems.push_back(std::make_unique<BaselineSystem>(scope.c_str(), design, baseline));
        }
    }
}

Baselines::~Baselines() = default;

bool Baselines::run(Json& summary) const {
    bool has_baselines = false;
    for (size_t index = 0; index < systems_.size(); ++index) {
        if (systems_[index].empty()) continue;
        const Scenario::Job& job = design_.jobs[index];
        Json metrics;
        for (const auto& baseline_system : systems_[index])
            metrics[baseline_system->baseline_name] = baseline_system->run();
        const auto add_to = [&](Json& report) {
            report["baselines"] = metrics;
            job.workload->compare(report);
        };
        if (index == 0) add_to(summary);
        if (systems_.size() > 1) add_to(summary["workloads"][design_.system.blocks[job.controller].name]);
        has_baselines = true;
    }
    return has_baselines;
}

}  // namespace nearsim
