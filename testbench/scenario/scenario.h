#pragma once

#include "nearsim/core/technology.h"
#include "nearsim/system/link_options.h"
#include "nearsim/testbench/scenario/options.h"
#include "nearsim/testbench/scenario/pipeline.h"

namespace nearsim {

/// Loads a scenario file, resolves its `extends` key and applies each "KEY=VALUE" of `overrides`.
Node load_scenario(const std::filesystem::path& file, const std::vector<std::string>& overrides);

/// Applies each "KEY=VALUE" to `document`.
void apply_overrides(Node& document, const std::vector<std::string>& overrides);

/// A parsed and validated scenario. Construction does not load any data.
class Scenario {
public:
    enum class TimingLevel { automatic, lt, at };

    /// An accelerator of the system, and its workload.
    struct Job {
        size_t controller;           ///< index into system.blocks
        std::vector<size_t> blocks;  ///< indices of all reachable blocks, including memories
        std::shared_ptr<Workload> workload;
        uint64_t required_bytes = 0;  ///< required main memory size; set by prepare_jobs()
        const Pipeline* pipeline = nullptr;
    };

    explicit Scenario(Node document);
    /// Creates a baseline scenario with the clock, timing, seed, technology and link options of `design`.
    Scenario(const Scenario& design, const Workload::Baseline& baseline);
    Scenario(const Scenario&) = delete;

    void declare(Parameters& parameters);
    /// Returns the resolved scenario: every key with its value. Running it reproduces the results.
    Node to_resolved_node();
    /// Returns whether any block is reachable from two accelerators.
    bool has_contention() const;

    const Pipeline* pipeline = nullptr;
    TimingLevel timing = TimingLevel::automatic;  ///< never automatic once constructed
    uint64_t seed = 1;
    Verify verify = Verify::automatic;
    std::shared_ptr<const Technology> technology;
    LinkOptions links;
    TraceOptions traces;
    WaveformOptions waveform;
    SystemSpec system;
    std::vector<Job> jobs;

private:
    Parameter make_hardware_section();
    const Pipeline* find_pipeline(const BlockSpec& block) const;
    void find_jobs(const Node& document);
    Job make_job(size_t controller, const Pipeline& job_pipeline, const Node& document);

    unsigned version_ = 1;
    Node technology_name_ = Node::make_scalar("45nm_hp");
    std::shared_ptr<Workload> workload_;
    std::unique_ptr<Hardware> hardware_;  ///< null if the scenario has a `system:` section
};

}  // namespace nearsim
