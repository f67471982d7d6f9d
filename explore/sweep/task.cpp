#include "nearsim/explore/sweep/task.h"

#include <fmt/format.h>
#include <omp.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "nearsim/core/error.h"
#include "nearsim/core/paths.h"
#include "nearsim/core/quantity.h"
#include "nearsim/explore/directory_cache.h"
#include "nearsim/testbench/cache/digest.h"
#include "nearsim/testbench/run.h"

namespace nearsim {
namespace {

/// Serialises `node` for hashing. Unlike YAML or JSON, this encoding is fast and accepts arbitrary bytes.
void serialize_node(const Node& node, std::string& text) {
    text += fmt::format("{} {} {}:{}", static_cast<int>(node.kind), node.items.size(), node.text.size(),
                        node.text);
    for (const std::string& key : node.keys) text += key + '\0';
    for (const Node& item : node.items) serialize_node(item, text);
}

/// Replaces every non-zero number with 1. Scenarios that are equal after this report the same metric names.
void normalize_numbers(Node& node) {
    if (const auto number = parse_quantity(node.text.substr(0, node.text.find(' ')), ""))
        node.text = *number == 0 ? "0" : "1";
    for (Node& item : node.items) normalize_numbers(item);
}

Json identify_run(const SweepPlan& plan, size_t run) {
    Node document = plan.make_scenario(run);
    take_resolved_paths();
    std::string text = std::to_string(plan.get_thread_count(run)) + "\n";
    Node resolved = Scenario(std::move(document)).to_resolved_node();
    serialize_node(resolved, text);
    std::string structure;
    if (!plan.options.criteria.empty()) {
        normalize_numbers(resolved);
        serialize_node(resolved, structure);
    }
    Json files = Json::array();
    // Encode paths as byte arrays, since they need not be valid UTF-8.
    for (const std::string name : take_resolved_paths())
        files.push_back(std::vector<char>(name.begin(), name.end()));
    return {{"digest", compute_digest(text)}, {"shape", compute_digest(structure)}, {"files", files}};
}

Json dispatch_task(const TaskRequest& request, const SweepPlan& plan,
                   const std::filesystem::path& directory) {
    if (request.kind == TaskKind::identify) return identify_run(plan, request.run);
    const int requested_threads = static_cast<int>(plan.get_thread_count(request.run));
    const int default_threads = std::max(1, omp_get_max_threads() / static_cast<int>(request.process_count));
    omp_set_num_threads(requested_threads > 0 ? requested_threads : default_threads);
    alarm(plan.options.timeout_s);
    DirectoryCache cache(directory / request.work_directory);
    Scenario scenario(plan.make_scenario(request.run));
    if (request.kind == TaskKind::check) {
        check_scenario(scenario);
        return true;
    }
    RunOptions options{directory / "points" / request.fingerprint, "", true};
    if (plan.options.keep) return *run_scenario(scenario, options).summary;
    options.output_directory = directory / request.work_directory / request.fingerprint;
    options.write_result_files = false;
    scenario.traces = {.resolution = 1};
    const RunResult finished = run_scenario(scenario, options);
    std::filesystem::remove_all(finished.output_directory);
    return *finished.summary;
}

}  // namespace

std::string TaskRequest::to_line() const {
    return Json{kind, run, process_count, work_directory, fingerprint}.dump();
}

TaskRequest TaskRequest::parse(const std::string& line) {
    const Json json = Json::parse(line);
    return {json[0], json[1], json[2], json[3], json[4]};
}

std::string TaskResult::to_line() const {
    std::string encoded = std::to_string(status) + text;
    std::ranges::replace(encoded, '\n', ' ');
    return encoded;
}

TaskResult TaskResult::parse(const std::string& line) { return {line.at(0) - '0', line.substr(1)}; }

void preload_builtin_tables(const SweepPlan& plan) {
    try {
        const Scenario first_scenario(plan.make_scenario(0));
    } catch (const InputError&) {
        // TaskKind::identify reports the same error later.
    }
}

TaskResult execute_task(const TaskRequest& request, const SweepPlan& plan,
                        const std::filesystem::path& directory) {
    try {
        return {0,
                dispatch_task(request, plan, directory).dump(-1, ' ', false, Json::error_handler_t::replace)};
    } catch (const std::exception& error) {
        const auto [status, message] = Failure::from_exception(error);
        return {status, message};
    }
}

}  // namespace nearsim
