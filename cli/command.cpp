#include "nearsim/cli/command.h"

#include <fmt/format.h>
#include <omp.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <csignal>

#include "nearsim/cli/describe.h"
#include "nearsim/cli/manual.h"
#include "nearsim/core/error.h"
#include "nearsim/core/yaml.h"
#include "nearsim/explore/report/report.h"
#include "nearsim/explore/sweep/sweep.h"
#include "nearsim/io/write.h"
#include "nearsim/testbench/results/interrupt.h"
#include "nearsim/testbench/results/summary.h"
#include "nearsim/testbench/run.h"
#include "nearsim/testbench/scenario/data_source.h"

namespace nearsim {
namespace {

struct Arguments {
    std::string operand;
    std::vector<std::string> overrides;
    std::vector<std::string> directories;
    std::string output_path;
    bool force = false;
    bool waveform = false;
    bool markdown = false;
    int threads = 0;
    unsigned jobs = 0;
    std::string seed = "1";
};

/// Loads the scenario without its `sweep:` section.
Node load_base_scenario(const Arguments& arguments) {
    Node document = load_scenario(arguments.operand, arguments.overrides);
    const Node section = document.extract("sweep");
    if (section.kind == Node::Kind::null) return document;
    for (const Node& point : section.nearest("list").items) {
        if (point.find("extends") != nullptr)
            point.fail("sweep.list uses 'extends', so there is no single base scenario; use `nearsim sweep`");
    }
    fmt::print(stderr, "{}: ignoring the 'sweep' section; `nearsim sweep` runs its points\n",
               section.location.to_string());
    return document;
}

SweepRequest make_sweep_request(const Arguments& arguments) {
    SweepRequest request{load_scenario(arguments.operand, arguments.overrides),
                         std::filesystem::path(arguments.operand).stem(), std::nullopt, arguments.jobs};
    request.force = arguments.force;
    if (!arguments.output_path.empty()) request.output_directory = arguments.output_path;
    return request;
}

void handle_sweep(const Arguments& arguments) { run_sweep(make_sweep_request(arguments)); }

void handle_run(const Arguments& arguments) {
    if (arguments.threads > 0) omp_set_num_threads(arguments.threads);
    Scenario scenario(load_base_scenario(arguments));
    RunOptions options{
        {}, std::filesystem::path(arguments.operand).stem(), arguments.force, arguments.waveform};
    if (!arguments.output_path.empty()) options.output_directory = arguments.output_path;
    const RunResult finished = run_scenario(scenario, options);
    if (!finished.summary) return;
    fmt::print("{}", format_summary_table(*finished.summary));
    std::fflush(stdout);
    fmt::print(stderr, "results are in {}\n", finished.output_directory.string());
}

void handle_check(const Arguments& arguments) {
    SweepRequest request = make_sweep_request(arguments);
    request.check_only = true;
    if (Node document = request.document; document.extract("sweep").kind == Node::Kind::null) {
        Scenario scenario(document);
        check_scenario(scenario);
    } else {
        run_sweep(request);
    }
    fmt::print("{}: ok\n", arguments.operand);
}

void handle_describe(const Arguments& arguments) {
    const Markup markup = arguments.markdown ? Markup::markdown : Markup::plain;
    if (arguments.operand.empty()) return fmt::print("{}", describe_all(markup));
    if (!std::filesystem::is_regular_file(arguments.operand)) {
        return fmt::print("{}", describe_named(arguments.operand, markup));
    }
    Scenario scenario(load_base_scenario(arguments));
    Node expanded = scenario.to_resolved_node();
    expanded.extract("hardware");
    expanded.put("system", scenario.system.write(true));
    fmt::print("{}", to_yaml(expanded));
}

/// Parses --seed as a decimal number. CLI11 would parse 010 as octal.
uint64_t read_seed(const std::string& text) {
    uint64_t seed = 0;
    Parameters parameters;
    parameters.number("--seed", seed, {0, UINT64_MAX}, "", "");
    Node keys;
    keys.put("--seed", Node::make_scalar(text));
    parameters.read(keys);
    return seed;
}

void handle_generate(const Arguments& arguments) {
    Node keys;
    keys.put("kind", Node::make_scalar(arguments.operand));
    apply_overrides(keys, arguments.overrides);
    Generator generator;
    generator.read(keys);
    if (std::filesystem::exists(arguments.output_path) && !arguments.force) {
        throw InputError(arguments.output_path + " exists; --force replaces it");
    }
    const Dataset dataset = generator.run(read_seed(arguments.seed));
    write_dataset(arguments.output_path, dataset);
    fmt::print(stderr, "wrote {} points to {}\n", dataset.get_row_count(), arguments.output_path);
}

void handle_report(const Arguments& arguments) {
    const std::vector<std::filesystem::path> directories(arguments.directories.begin(),
                                                         arguments.directories.end());
    std::filesystem::path file = arguments.output_path;
    if (file.empty()) file = directories[0] / (directories.size() > 1 ? comparison_name : report_name);
    write_report(directories, file);
    fmt::print(stderr, "wrote {}\n", file.string());
}

void add_commands(CLI::App& app, Arguments& arguments) {
    const auto add_command = [&](const char* name, const char* help, void (*action)(const Arguments&),
                                 const char* operand, const char* operand_help) {
        CLI::App* command =
            app.add_subcommand(name, help)->callback([action, &arguments] { action(arguments); });
        command->add_option(operand, arguments.operand, operand_help)->required(action != handle_describe);
        command->add_option("--set", arguments.overrides, "Replace the value at a dotted key")
            ->type_name("KEY=VALUE")
            ->allow_extra_args(false);
        return command;
    };
    CLI::App* command = add_command("run", "Simulate a scenario", handle_run, "scenario", "A YAML file");
    command
        ->add_option("--out", arguments.output_path, "Output directory; by default a new one under results/")
        ->type_name("DIR");
    command->add_flag("--force", arguments.force, "Replace a finished run");
    command->add_flag("--vcd", arguments.waveform, "Write wave.vcd");
    command->add_option("--threads", arguments.threads, "Number of host threads; by default one per core")
        ->check(CLI::Range(1, 4096));

    command = add_command("sweep", "Run each point of a scenario's sweep, or resume the sweep", handle_sweep,
                          "scenario", "A YAML file with a `sweep:` section");
    command
        ->add_option("--out", arguments.output_path, "Output directory; by default results/NAME-sweep-HASH")
        ->type_name("DIR");
    command
        ->add_option("--jobs", arguments.jobs,
                     "Number of parallel runs; by default one per core, or one per MPI rank")
        ->check(CLI::Range(1, 4096));
    command->add_flag("--force", arguments.force, "Run all points again, ignoring earlier results");

    add_command("check", "Validate a scenario and its data, or all points of a sweep, without simulating",
                handle_check, "scenario", "A YAML file");

    command =
        add_command("describe", "List all components, describe one, or expand a scenario", handle_describe,
                    "name", "A pipeline, block, generator, preset, technology or scenario file");
    command->add_flag("--markdown", arguments.markdown, "Print Markdown tables");

    command = add_command("generate", "Write a generated data set", handle_generate, "kind",
                          "A generator; `describe` lists them");
    command->add_option("--out", arguments.output_path, "A .csv, .tsv, .txt, .xyz, .ply, .npy or .bin file")
        ->type_name("FILE")
        ->required();
    command->add_option("--seed", arguments.seed, "Seed of the random number generator")->type_name("N");
    command->add_flag("--force", arguments.force, "Overwrite an existing output file");

    command = app.add_subcommand("report", "Chart a run or a sweep, or compare runs, in one HTML file");
    command->callback([&arguments] { handle_report(arguments); });
    command->add_option("folder", arguments.directories, "Output directory of a run or a sweep")->required();
    command
        ->add_option("--out", arguments.output_path,
                     "Output file; by default report.html or comparison.html in the first directory")
        ->type_name("FILE");
}

void add_text_flag(CLI::App& app, const char* name, std::string (*text)(const CLI::App&), const char* help) {
    const auto print = [&app, text] {
        fmt::print("{}", text(app));
        throw CLI::Success();
    };
    app.add_flag_callback(name, print, help);
}

void require_known_command(CLI::App& app, std::string_view argument) {
    std::vector<std::string> names;
    for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
    if (argument.starts_with('-') || std::ranges::contains(names, argument)) return;
    if (argument.ends_with(".yaml") || argument.ends_with(".yml"))
        throw InputError(fmt::format("a scenario needs a command before it: {}", fmt::join(names, ", ")));
    throw InputError(format_unknown_name("command", argument, names));
}

int report_error(const std::exception& error) {
    auto [status, message] = Failure::from_exception(error);
    // Messages quote user input, so replace control characters to prevent terminal escape sequences.
    std::ranges::replace_if(
        message, [](unsigned char c) { return std::iscntrl(c) != 0 && c != '\n' && c != '\t'; }, '?');
    std::fprintf(stderr, "nearsim: %s\n", message.c_str());
    return status;
}

}  // namespace

int run_command(int argc, char** argv) {
    // Make a write that exceeds RLIMIT_FSIZE return an error instead of killing the process.
    std::signal(SIGXFSZ, SIG_IGN);
    exit_on_interrupt();
    CLI::App app("Simulates nearest-neighbour and hyperdimensional-computing accelerators.", "nearsim");
    app.set_version_flag("--version", "nearsim " NEARSIM_VERSION);
    add_text_flag(app, "--manual", generate_manual_page, "Print the manual page");
    add_text_flag(app, "--completion", generate_bash_completion, "Print the completion script for bash");
    app.require_subcommand(1);
    Arguments arguments;
    add_commands(app, arguments);
    try {
        if (argc > 1) require_known_command(app, argv[1]);
        app.parse(argc, argv);
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
            throw std::runtime_error("cannot write to standard output");
        return 0;
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    } catch (const std::exception& error) {
        return report_error(error);
    }
}

}  // namespace nearsim
