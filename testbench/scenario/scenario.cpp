#include "nearsim/testbench/scenario/scenario.h"

#include <fmt/format.h>

#include <algorithm>

#include "nearsim/core/error.h"
#include "nearsim/core/presets.h"
#include "nearsim/core/yaml.h"

namespace nearsim {
namespace {

void raise_layer(Node& node) {
    node.location.layer += 1 << 20;
    for (Node& item : node.items) raise_layer(item);
}

}  // namespace

void apply_overrides(Node& document, const std::vector<std::string>& overrides) {
    for (int layer = 1; const std::string& setting : overrides) {
        const size_t equals = setting.find('=');
        if (equals == std::string::npos)
            throw InputError(fmt::format("--set {}: expected KEY=VALUE", setting));
        const std::string key = setting.substr(0, equals);
        if (key.size() > 256) throw InputError("--set: a key is longer than 256 characters");
        const SourceLocation location{"--set " + key, 0, std::filesystem::current_path(), layer++};
        document.put_at_dotted_key(key, parse_yaml(setting.substr(equals + 1), location));
    }
}

Node load_scenario(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
    Node document = resolve_extends("", load_yaml(file));
    if (document.kind != Node::Kind::map)
        document.fail("a scenario must be a map of keys, such as 'pipeline: knn'");
    apply_overrides(document, overrides);
    return document;
}

Scenario::Scenario(Node document) {
    if (const Node* version = document.find("version"); version != nullptr && version->text != "1") {
        version->fail(
            fmt::format("unsupported scenario version '{:.20}'; expected version 1", version->text));
    }
    const Node* name = document.find("pipeline");
    pipeline = &Registry<Pipeline>::find(name != nullptr ? *name : Node::make_scalar("knn"), "pipeline");
    workload_ = pipeline->make_workload();
    document.resolve_exclusive_keys("hardware", "system");
    if (document.find("system") == nullptr) hardware_ = pipeline->make_hardware();
    Parameters::from_config(*this).read(document);

    technology = std::make_shared<Technology>(technology_name_);
    if (hardware_) {
        hardware_->configure_for_workload(*workload_);
        hardware_->expand(system);
    }
    find_jobs(document);
    if (timing == TimingLevel::automatic) timing = has_contention() ? TimingLevel::at : TimingLevel::lt;
}

Scenario::Scenario(const Scenario& design, const Workload::Baseline& baseline)
    : pipeline(design.pipeline),
      timing(design.timing),
      seed(design.seed),
      verify(design.verify),
      technology(design.technology),
      links(design.links),
      system(baseline.system),
      jobs{{0, system.find_reachable_blocks(0), baseline.workload}} {
    system.clock_hz = design.system.clock_hz;
}

void Scenario::declare(Parameters& parameters) {
    parameters.number("version", version_, {1, 1}, "", "Version of the scenario format");
    parameters.add({"pipeline", "Pipeline to run", "a pipeline", [](const Node& /*read_first*/) {},
                    [this] { return Node::make_scalar(pipeline->name); }});
    parameters.choice("timing", timing, {"auto", "lt", "at"},
                      "TLM timing level; auto selects at if accelerators share a memory, otherwise lt");
    parameters.number("seed", seed, {0, UINT64_MAX}, "", "Seed of all random number generators");
    parameters.choice(
        "verify", verify, {"auto", "full", "off"},
        "Scoreboard mode; auto checks all results if that is fast, otherwise a seeded random sample");
    workload_->declare(parameters);
    parameters.add({"technology", "Technology table: energy, area, leakage and delay of each component",
                    "45nm_hp, 45nm_lstp, or a file", [this](const Node& node) { technology_name_ = node; },
                    [this] { return resolve_preset_name(technology_name_); }});
    if (hardware_) parameters.add(make_hardware_section());
    parameters.add({"system", "Custom graph of blocks and links, used instead of `hardware`", "section",
                    [this](const Node& node) { Parameters::from_config(system).read(node); },
                    [this] { return hardware_ ? Node{} : system.write(false); },
                    [] {
                        SystemSpec empty;
                        return Parameters::from_config(empty).describe();
                    }});
    parameters.section("links", links, "Checks, recording and stalls on the links");
    parameters.section("traces", traces, "Time resolution of timing.csv and energy.csv");
    parameters.section("waveform", waveform, "Time window, signals and format of the waveform (wave.vcd)");
}

Parameter Scenario::make_hardware_section() {
    const auto make_parameters = [this] {
        Parameters parameters;
        system.declare_clock(parameters);
        hardware_->declare(parameters);
        return parameters;
    };
    return {"hardware",
            "Parameters of the pipeline's default system",
            "section",
            [this, make_parameters](const Node& node) {
                make_parameters().read(node);
                system.is_clock_specified = node.find("clock") != nullptr;
            },
            [make_parameters] { return make_parameters().write(); },
            [make_parameters] { return make_parameters().describe(); }};
}

/// Several pipelines may share a controller type. Precedence: the pipeline named in the block's `workload`,
/// then the scenario's pipeline, then the pipeline whose name is a prefix of the block type.
const Pipeline* Scenario::find_pipeline(const BlockSpec& block) const {
    const auto can_run = [&block](const Pipeline& candidate) {
        return block.type->name == candidate.controller || block.has_capability(candidate.controller);
    };
    if (const Node* pipeline_name = block.workload.find("pipeline")) {
        const Pipeline& job_pipeline = Registry<Pipeline>::find(*pipeline_name, "pipeline");
        if (!can_run(job_pipeline))
            pipeline_name->fail(fmt::format("pipeline '{}' requires a block of type '{}'", job_pipeline.name,
                                            job_pipeline.controller));
        return &job_pipeline;
    }
    if (can_run(*pipeline)) return pipeline;
    std::vector<std::string> candidates;
    for (const auto& [name, other] : Registry<Pipeline>::get_entries()) {
        if (!can_run(other)) continue;
        if (other.controller.starts_with(name + "_")) return &other;
        candidates.push_back(name);
    }
    if (candidates.size() > 1) {
        block.location.fail(fmt::format("block '{}' requires 'workload: {{pipeline: NAME}}', with one of: {}",
                                        block.name, fmt::join(candidates, ", ")));
    }
    return candidates.empty() ? nullptr : &Registry<Pipeline>::get_entries().at(candidates.front());
}

void Scenario::find_jobs(const Node& document) {
    for (size_t index = 0; index < system.blocks.size(); ++index) {
        const BlockSpec& block = system.blocks[index];
        if (const Pipeline* job_pipeline = find_pipeline(block)) {
            jobs.push_back(make_job(index, *job_pipeline, document));
        } else if (block.workload.kind != Node::Kind::null) {
            block.workload.fail(fmt::format("a block of type '{}' takes no workload", block.type->name));
        }
    }
    if (jobs.empty()) document.nearest("system").fail("no block is of type '" + pipeline->controller + "'");
}

Scenario::Job Scenario::make_job(size_t controller, const Pipeline& job_pipeline, const Node& document) {
    Job job{controller, system.find_reachable_blocks(controller), job_pipeline.make_workload(), 0,
            &job_pipeline};
    const Parameters parameters = Parameters::from_config(*job.workload);
    Node keys = Node::make_map();
    keys.location = document.location;
    for (size_t i = 0; &job_pipeline == pipeline && i < document.keys.size(); ++i) {
        if (parameters.has_key(document.keys[i])) keys.put(document.keys[i], document.items[i]);
    }
    Node& block_overrides = system.blocks[controller].workload;
    if (block_overrides.kind != Node::Kind::null) {
        raise_layer(block_overrides);
        keys.overlay(block_overrides);
        keys.extract("pipeline");
    }
    parameters.read(keys);
    if (block_overrides.kind != Node::Kind::null) {
        block_overrides = parameters.write();
        block_overrides.put("pipeline", Node::make_scalar(job_pipeline.name));
    }
    job.workload->setting = {seed, verify, keys};
    return job;
}

bool Scenario::has_contention() const {
    std::vector<size_t> reachable_blocks;
    for (const Job& job : jobs) reachable_blocks.append_range(job.blocks);
    std::ranges::sort(reachable_blocks);
    return std::ranges::adjacent_find(reachable_blocks) != reachable_blocks.end();
}

Node Scenario::to_resolved_node() { return Parameters::from_config(*this).write(); }

}  // namespace nearsim
