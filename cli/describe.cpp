#include "nearsim/cli/describe.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "nearsim/cli/key_folding.h"
#include "nearsim/cli/register_header.h"
#include "nearsim/core/error.h"
#include "nearsim/core/members.h"
#include "nearsim/core/policy.h"
#include "nearsim/core/presets.h"
#include "nearsim/explore/sweep/plan.h"
#include "nearsim/testbench/scenario/data_source.h"
#include "nearsim/testbench/scenario/scenario.h"

namespace nearsim {
namespace {

/// A table of text. The first row is the header; the last column is a description and is not padded.
using TextRows = std::vector<std::vector<std::string>>;

std::string format_markdown_table(const TextRows& rows) {
    std::string text = fmt::format("| {} |\n", fmt::join(rows[0], " | "));
    text += fmt::format("|{}|\n", fmt::join(std::vector<std::string>(rows[0].size(), "---"), "|"));
    for (auto row : std::span(rows).subspan(1)) {
        row[0] = "`" + row[0] + "`";
        text += fmt::format("| {} |\n", fmt::join(row, " | "));
    }
    return text;
}

std::string format_table(const TextRows& rows, Markup markup) {
    if (rows.size() == 1) return "";
    if (markup == Markup::markdown) return "\n" + format_markdown_table(rows);
    std::vector<size_t> widths(rows[0].size());
    for (const auto& row : rows) {
        for (size_t i = 0; i + 1 < row.size(); ++i)
            widths[i] = std::max(widths[i], std::min<size_t>(row[i].size(), 40));
    }
    std::string text = "\n";
    for (const auto& row : rows) {
        for (size_t i = 0; i < row.size(); ++i)
            text += fmt::format("{}{:<{}}", i == 0 ? "" : "  ", row[i], widths[i]);
        text += "\n";
    }
    return text;
}

std::string format_heading(const std::string& name, const std::string& help, Markup markup) {
    return markup == Markup::markdown ? fmt::format("## {}\n\n{}.\n", name, help)
                                      : fmt::format("{}: {}\n", name, help);
}

std::string format_key_table(std::span<const ParameterDoc> keys, Markup markup) {
    TextRows rows{{"key", "default", "values", "meaning"}};
    for (const ParameterDoc& key : keys) rows.push_back({key.name, key.default_value, key.allowed, key.help});
    return format_table(rows, markup);
}

std::string format_parameter_table(const Parameters& parameters, Markup markup) {
    return format_key_table(parameters.describe(), markup);
}

/// An observer with recording enabled, because blocks create some probes only when a waveform is recorded.
struct RecordingObserver : Observer {
    RecordingObserver() { recording_ = true; }
};

std::string describe_block(const BlockType& type, Markup markup) {
    BlockSpec spec(type.name, type.name);
    const auto block = spec.config->create(type.name, {.observer = std::make_shared<RecordingObserver>()});
    TextRows sockets{{"socket", "role", "protocol", "meaning"}};
    std::vector<std::string> socket_scopes;
    for (const Socket* socket : block->sockets) {
        sockets.push_back(
            {socket->name,
             fmt::format("{}{}", socket->requirement == Socket::Requirement::optional ? "optional " : "",
                         socket->role == Socket::Role::initiator ? "initiator" : "target"),
             socket->protocol, socket->help});
        socket_scopes.push_back(socket->name + ".");
    }
    TextRows registers{{"register", "offset", "access", "meaning"}};
    for (const Register* entry : block->register_map) {
        registers.push_back({entry->name, fmt::format("{:#04x}", entry->offset),
                             entry->access == Register::Access::read ? "read" : "read, write", entry->help});
    }
    TextRows counters{{"counter", "meaning"}};
    for (const Counter* counter : block->counters) counters.push_back({counter->name, counter->help});
    TextRows actions{{"action", "pJ by default", "meaning"}};
    for (const Action* action : block->actions) {
        actions.push_back({action->name, fmt::format("{:.3g}", action->energy_pj), action->help});
    }
    // Omit the socket probes, which are the same for every initiator, and list repeated probes (such as those
    // of each TopK slot) once.
    TextRows probes{{"probe", "meaning"}};
    for (const Probe* probe : block->probes) {
        const bool repeated =
            std::ranges::any_of(probes, [&](const auto& row) { return row[1] == probe->help; });
        const bool is_socket_probe = std::ranges::any_of(
            socket_scopes, [&](const auto& scope) { return probe->name.starts_with(scope); });
        if (!repeated && !is_socket_probe) probes.push_back({probe->name, probe->help});
    }
    std::string text = format_heading(type.name, type.help, markup) +
                       format_parameter_table(Parameters::from_config(*spec.config), markup);
    if (!type.capabilities.empty())
        text += fmt::format("\nCapabilities: `{}`.\n", fmt::join(type.capabilities, "`, `"));
    for (const TextRows* rows : {&sockets, &registers, &counters, &actions, &probes})
        text += format_table(*rows, markup);
    return text;
}

std::vector<ParameterDoc> list_pipeline_keys(const Pipeline& pipeline) {
    Node document;
    document.put("pipeline", Node::make_scalar(pipeline.name));
    Scenario scenario(document);
    scenario.timing = Scenario::TimingLevel::automatic;
    return Parameters::from_config(scenario).describe();
}

std::string describe_pipeline(const Pipeline& pipeline, Markup markup) {
    return format_heading(pipeline.name, pipeline.help, markup) +
           format_key_table(KeyDeduplicator().add_table(pipeline.name, list_pipeline_keys(pipeline)).keys,
                            markup);
}

/// Describes every pipeline, and lists each key that several of them share only once.
std::string describe_pipelines(Markup markup) {
    auto pipelines = Registry<Pipeline>::get_entries() | std::views::values | std::ranges::to<std::vector>();
    // The default pipeline comes first, so that its variants refer to it.
    std::ranges::stable_partition(pipelines, [](const Pipeline& pipeline) { return pipeline.name == "knn"; });
    const auto tables =
        pipelines | std::views::transform(list_pipeline_keys) | std::ranges::to<std::vector>();

    const std::string common_name = "common keys";
    KeyDeduplicator deduplicator;
    std::string text =
        format_heading(common_name, "Every pipeline has these keys", markup) +
        format_key_table(deduplicator.add_table(common_name, find_common_keys(tables)).keys, markup);
    for (const auto& [pipeline, table] : std::views::zip(pipelines, tables)) {
        KeyDeduplicator::Result result = deduplicator.add_table(pipeline.name, table);
        result.omitted_keys.erase(common_name);
        text += "\n" + format_heading(pipeline.name, pipeline.help, markup) +
                format_key_table(result.keys, markup);
        for (const auto& [other, names] : result.omitted_keys)
            text += fmt::format("\nIt also has these keys of {}: `{}`.\n", other, fmt::join(names, "`, `"));
    }
    return text;
}

std::string describe_policy(const PolicyType& type, Markup markup) {
    const auto config = type.make_config();
    return format_heading(type.name, type.kind + ". " + type.help, markup) +
           format_parameter_table(Parameters::from_config(*config), markup);
}

std::string describe_generator(const std::string& kind, Markup markup) {
    Node keys;
    keys.put("kind", Node::make_scalar(kind));
    Generator generator;
    generator.read(keys);
    return format_heading(kind, Generator::get_help(kind), markup) +
           format_parameter_table(Parameters::from_config(generator), markup);
}

constexpr const char* sweep_help = "The design points that `nearsim sweep` runs";

std::string describe_sweep(Markup markup) {
    SweepOptions options;
    return format_heading("sweep", sweep_help, markup) +
           format_parameter_table(Parameters::from_config(options), markup);
}

/// An item that `nearsim describe` can describe.
struct Topic {
    std::string kind;
    std::string name;
    std::string help;
    std::function<std::string(Markup)> describe;
};

std::vector<Topic> list_topics() {
    std::vector<Topic> topics;
    for (const auto& [name, pipeline] : Registry<Pipeline>::get_entries()) {
        topics.push_back({"pipeline", name, pipeline.help, std::bind_front(describe_pipeline, pipeline)});
    }
    for (const auto& [name, type] : Registry<BlockType>::get_entries()) {
        topics.push_back({"block", name, type.help, std::bind_front(describe_block, type)});
    }
    for (const auto& [name, type] : Registry<PolicyType>::get_entries()) {
        topics.push_back({"policy", name, type.help, std::bind_front(describe_policy, type)});
    }
    for (const std::string& kind : Generator::get_kind_names()) {
        topics.push_back(
            {"generator", kind, Generator::get_help(kind), std::bind_front(describe_generator, kind)});
    }
    topics.push_back({"header", "registers.h", "C header with the register maps of all accelerators",
                      [](Markup /*markup*/) { return generate_register_header(); }});
    topics.push_back({"section", "sweep", sweep_help, describe_sweep});
    for (const BuiltInFile& file : get_built_in_files()) {
        const std::string_view comment =
            file.text.starts_with("# ") ? file.text.substr(2, file.text.find('\n') - 2) : "";
        topics.push_back({file.directory == "presets" ? "preset" : "technology", std::string(file.name),
                          std::string(comment),
                          [file](Markup /*markup*/) { return std::string(file.text); }});
    }
    return topics;
}

}  // namespace

std::string describe_all(Markup markup) {
    TextRows rows{{"name", "kind", "meaning"}};
    for (const Topic& topic : list_topics()) rows.push_back({topic.name, topic.kind, topic.help});
    return "`nearsim describe NAME` prints the details of an entry.\n" + format_table(rows, markup);
}

std::string describe_named(const std::string& name, Markup markup) {
    if (name == "pipelines") return describe_pipelines(markup);
    std::string text;
    std::vector<std::string> names;
    for (const Topic& topic : list_topics()) {
        if (topic.name == name || topic.kind + "s" == name)
            text += (text.empty() ? "" : "\n") + topic.describe(markup);
        names.push_back(topic.name);
    }
    if (text.empty()) throw InputError(format_unknown_name("name or scenario file", name, names));
    return text;
}

}  // namespace nearsim
