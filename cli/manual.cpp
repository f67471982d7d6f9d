#include "nearsim/cli/manual.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

namespace nearsim {
namespace {

constexpr const char* manual_template = R"(.TH NEARSIM 1 "" "nearsim {version}" "User Commands"
.SH NAME
nearsim \- {summary}
.SH SYNOPSIS
{synopsis}.SH COMMANDS
{commands}.SH OPTIONS
{options}.SH EXIT STATUS
0 success; 2 invalid input; 3 a scoreboard or protocol check failed; 1 any other error.
.SH ENVIRONMENT
.TP
.B NEARSIM_CACHE
The cache directory for Verilated models; by default nearsim in the user's cache directory.
.TP
.B NEARSIM_NO_AVX512
If set, the SIMD kernels use at most AVX2. Results are the same.
.SH FILES
Paths are relative to the installation prefix, such as /usr.
.TP
.I share/nearsim
Scenarios, presets, technology tables, RTL and examples.
.TP
.I share/doc/nearsim
The manual; start with README.md.
.SH EXAMPLE
.EX
nearsim run /usr/share/nearsim/scenarios/specnn.yaml \-\-set k=4 \-\-out first
nearsim report first
.EE
)";

// When this function produces no match, bash falls back to completing file names.
constexpr const char* completion_template = R"(_nearsim() {{
    local word=${{COMP_WORDS[COMP_CWORD]}} options='{options}' names='' kind=''
    ((COMP_CWORD > 1)) || names='{commands}'
    case $COMP_CWORD:${{COMP_WORDS[1]}} in
        1:*) ;;
{cases}    esac
    case $COMP_CWORD:$3 in
        2:describe) kind=. ;;
        2:generate) kind=^generator$ ;;
    esac
    if [[ $word == -* ]]; then
        names=$options
    elif [[ -n $kind ]]; then
        names=$("$1" describe 2>/dev/null | awk -v kind="$kind" 'NR > 3 && $2 ~ kind {{ print $1 }}')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$names" -- "$word")
}}
complete -o default -F _nearsim nearsim
)";

std::string escape_roff(const std::string& text) {
    std::string escaped = "\\&";
    for (const char character : text) {
        escaped += character == '\\'  ? "\\e"
                   : character == '-' ? "\\-"
                   : character == '`' ? "\\(ga"
                                      : std::string{character};
    }
    return escaped;
}

/// Formats the usage of `option`, such as "--out DIR".
std::string format_usage(const CLI::Option& option) {
    if (option.get_positional())
        return escape_roff(option.get_name() + (option.get_expected_max() > 1 ? "..." : ""));
    const std::string type = option.get_type_name();
    return "\\fB" + escape_roff(option.get_name()) + "\\fR" +
           (option.get_expected_max() == 0 ? "" : " " + escape_roff(type.substr(0, type.find(':'))));
}

std::string format_option_paragraphs(const CLI::App& command) {
    std::string text;
    for (const CLI::Option* option : command.get_options()) {
        if (option == command.get_help_ptr() && command.get_parent() != nullptr) continue;
        text += fmt::format(".TP\n{}\n{}.\n", format_usage(*option), escape_roff(option->get_description()));
    }
    return text;
}

std::string join_option_names(const CLI::App& command) {
    std::vector<std::string> names;
    for (const CLI::Option* option : command.get_options()) {
        for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
    }
    return fmt::format("{}", fmt::join(names, " "));
}

}  // namespace

std::string generate_manual_page(const CLI::App& app) {
    std::string synopsis, commands;
    for (const CLI::App* command : app.get_subcommands({})) {
        synopsis += fmt::format(".SY \"nearsim {}\"\n", escape_roff(command->get_name()));
        for (const CLI::Option* option : command->get_options()) {
            if (option == command->get_help_ptr()) continue;
            synopsis +=
                option->get_required() ? format_usage(*option) + "\n" : "[" + format_usage(*option) + "]\n";
        }
        synopsis += ".YS\n";
        commands += fmt::format(".SS {}\n{}.\n{}", escape_roff(command->get_name()),
                                escape_roff(command->get_description()), format_option_paragraphs(*command));
    }
    return fmt::format(manual_template, fmt::arg("version", NEARSIM_VERSION),
                       fmt::arg("summary", escape_roff(app.get_description())),
                       fmt::arg("synopsis", synopsis), fmt::arg("commands", commands),
                       fmt::arg("options", format_option_paragraphs(app)));
}

std::string generate_bash_completion(const CLI::App& app) {
    std::vector<std::string> commands;
    std::string cases;
    for (const CLI::App* command : app.get_subcommands({})) {
        commands.push_back(command->get_name());
        cases +=
            fmt::format("        *:{}) options='{}' ;;\n", command->get_name(), join_option_names(*command));
    }
    return fmt::format(completion_template, fmt::arg("options", join_option_names(app)),
                       fmt::arg("commands", fmt::join(commands, " ")), fmt::arg("cases", cases));
}

}  // namespace nearsim
