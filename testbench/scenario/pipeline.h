#pragma once

#include <nlohmann/json_fwd.hpp>

#include "nearsim/system/system_spec.h"

namespace nearsim {

class Driver;
class Engine;
class ResultFiles;
using Json = nlohmann::ordered_json;

enum class Verify { automatic, full, off };

/// Runs a workload on the host CPU instead of simulating it. The methods are called in declaration order.
/// Under `mpirun`, every rank runs all methods except write(), and only the root rank's report is kept.
class HostRunner {
public:
    virtual ~HostRunner() = default;
    virtual void load() = 0;
    virtual void prepare() = 0;
    virtual void run() = 0;
    virtual void write(ResultFiles& files) const = 0;
    /// Same contract as Workload::score(). May also add entries to `report["host"]`.
    virtual void score(Json& report) = 0;
};

/// The stimulus and scoreboard of one accelerator. The methods are called in declaration order.
class Workload {
public:
    struct Setting {
        uint64_t seed = 1;
        Verify verify = Verify::automatic;
        Node keys;                        ///< the scenario's workload keys, for error locations
        std::vector<BlockSpec> blocks{};  ///< blocks reachable from the accelerator; set before prepare()
    };
    struct Footprint {
        uint64_t bytes = 0;            ///< address space used, from the driver's base address
        uint64_t model_bytes = 0;      ///< size of the references or model; sets an ideal memory's cost
        bool checks_capacity = false;  ///< true if the workload checks the memory capacity itself
    };

    /// A baseline accelerator for comparison. Its controller must be the first block.
    struct Baseline {
        std::string name;
        SystemSpec system;
        std::shared_ptr<Workload> workload;
    };

    virtual ~Workload() = default;

    /// Declares the workload's top-level scenario keys.
    virtual void declare(Parameters& parameters) = 0;
    /// Returns non-null if the scenario selects the host engine. The returned object is then used instead of
    /// the methods below.
    virtual HostRunner* get_host_runner() { return nullptr; }
    /// Throws if the block graph is well formed but cannot run this workload.
    virtual void check_wiring(const SystemSpec& /*system*/, size_t /*controller*/) const {}
    /// Reads or generates the data.
    virtual void load() = 0;
    /// Preprocesses the data on the host. `sizes` contains the values that the accelerator's blocks export.
    /// Blocks can import the entries added here; changing an exported one is an error.
    virtual Footprint prepare(Sizes& sizes) = 0;
    /// Runs in a simulation thread, as software would: preloads memory, runs jobs, fetches results.
    virtual void drive(Driver& driver) = 0;
    /// Writes the workload's result files. Called before score(), so that a mismatch can be debugged.
    virtual void write(ResultFiles& files) const = 0;
    /// Runs the scoreboard and fills in `counters`, `metrics`, `bottleneck` and any other entries of the
    /// workload's summary section. Throws CheckError on a mismatch.
    virtual void score(const Engine& engine, Json& report) = 0;

    /// Called after prepare(). The baselines are simulated after this workload is scored and are excluded
    /// from its totals.
    virtual std::vector<Baseline> baselines() { return {}; }
    /// Called last, with the metrics of each baseline in `report["baselines"]`.
    virtual void compare(Json& /*report*/) const {}

    Setting setting;
};

/// A pipeline's `hardware:` section: shorthand for its default system topology.
class Hardware {
public:
    virtual ~Hardware() = default;
    virtual void declare(Parameters& parameters) = 0;
    /// Called before expand(), to configure blocks that depend on the workload's parameters.
    virtual void configure_for_workload(const Workload& /*workload*/) {}
    /// Adds the blocks and links to `system`.
    virtual void expand(SystemSpec& system) = 0;
};

/// Registered with a static `Registry<Pipeline>`.
struct Pipeline {
    std::string name;
    std::string help;
    std::string controller;  ///< the type or capability of the Accelerator block that runs its workload
    std::function<std::unique_ptr<Workload>()> make_workload;
    std::function<std::unique_ptr<Hardware>()> make_hardware;
};

}  // namespace nearsim
