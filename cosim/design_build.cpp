#include <dlfcn.h>
#include <fmt/format.h>

#include <future>

#include "nearsim/core/file.h"
#include "nearsim/cosim/design.h"
#include "nearsim/cosim/verilator.h"

namespace nearsim {
namespace {

using Path = std::filesystem::path;

// By default, Verilator's runtime prints to standard output and exits the process on $finish.
constexpr const char* model_settings_header = R"(#include <cstdio>
inline bool nearsim_muted = false;
#define VL_PRINTF(...) (nearsim_muted ? 0 : std::fprintf(stderr, __VA_ARGS__))
#define VL_VPRINTF(...) (nearsim_muted ? 0 : std::vfprintf(stderr, __VA_ARGS__))
#define VL_TIME_CONTEXT
#define VL_USER_FINISH
#define VL_USER_STOP
#define VL_USER_FATAL
#include "verilated.h"
#include "verilated_save.h"
#include "verilated_vcd_c.h"
)";

/// Verilator's runtime, compiled once for all models.
struct VerilatorRuntime {
    explicit VerilatorRuntime(const SourceLocation& request_location) : location(request_location) {
        const Verilator& verilator = Verilator::find(location);
        include = verilator.include_directory;
        key = verilator.config_header + run_tool({"c++", "--version"}, location).out + model_settings_header;
        directory = get_or_build_cache_entry("runtime", key, [this](const Path& entry_directory) {
            fmt::print(stderr, "compiling the Verilator runtime (first use only)\n");
            std::string source_text = "#include \"settings.h\"\n";
            for (const char* suffix : {"", "_save", "_threads", "_vcd_c"})
                source_text += fmt::format("#include \"verilated{}.cpp\"\n", suffix);
            write_file(entry_directory / "settings.h", model_settings_header);
            write_file(entry_directory / "runtime.cpp", source_text);
            compile({"-O1", "-c", entry_directory / "runtime.cpp", "-o", entry_directory / "runtime.o"});
        });
    }

    void compile(const StringList& arguments) const {
        StringList command{"c++",
                           "-std=gnu++17",
                           "-w",
                           "-fPIC",
                           "-fvisibility=hidden",
                           "-pthread",
                           "-I" + include,
                           "-I" + include + "/vltstd"};
        command.append_range(arguments);
        const ToolResult result = run_tool(command, location);
        if (result.status != 0)
            throw std::runtime_error(
                fmt::format("failed to compile the Verilated model:\n{:.2000}", result.err));
    }

    SourceLocation location;
    std::string include, key;
    Path directory;
};

/// Compiles two translation units in parallel: the per-cycle code at -O1, and the rest at -O0.
void compile_model(const VerilatorRuntime& runtime, const Path& directory) {
    const Path generated = directory / "generated";
    for (const char* name : {"model.h", "model.cc"}) write_file(generated / name, get_builtin_rtl(name));
    std::string fast_source = model_settings_header, slow_source = model_settings_header;
    for (const auto& file : std::filesystem::directory_iterator(generated)) {
        const std::string name = file.path().filename();
        if (!name.ends_with(".cpp") && !name.ends_with(".cc")) continue;
        const bool is_slow =
            name.ends_with("__Slow.cpp") || name.starts_with("Vtop__Trace") || name.starts_with("Vtop__Syms");
        (is_slow ? slow_source : fast_source) += "#include \"" + name + "\"\n";
    }
    write_file(generated / "fast.cxx", fast_source);
    write_file(generated / "slow.cxx", slow_source);
    const auto compile = [&](const std::string& name, const char* optimization_flag) {
        runtime.compile(
            {optimization_flag, "-c", generated / (name + ".cxx"), "-o", generated / (name + ".o")});
    };
    auto slow_compilation = std::async(std::launch::async, compile, "slow", "-O0");
    compile("fast", "-O1");
    slow_compilation.get();
    runtime.compile({"-shared", "-s", generated / "fast.o", generated / "slow.o",
                     runtime.directory / "runtime.o", "-o", directory / "model.so"});
    std::filesystem::remove_all(generated);
}

}  // namespace

std::unique_ptr<Model> RtlDesign::load_model(const std::string& block, int seed) const {
    static const VerilatorRuntime runtime(location);
    const StringList flags{
        "--cc",     "-DNEARSIM_MODEL",   "--prefix",          "Vtop",   "--top-module", "nearsim_top",
        "--assert", "--savable",         "--x-initial",       "unique", "--x-assign",   "unique",
        "--trace",  "--no-trace-params", "--trace-max-width", "1024"};
    const std::string key = fmt::format(
        "{}\n{}\n{}{}{}{}{}", fmt::join(flags, " "), fmt::join(verilator_arguments, "\n"), runtime.key,
        get_builtin_rtl("model.h"), get_builtin_rtl("model.cc"), verilog_text, user_source_text);
    const Path directory = get_or_build_cache_entry("model", key, [&](const Path& entry_directory) {
        fmt::print(stderr, "verilating {}\n", block);
        write_file(entry_directory / "nearsim_top.sv", verilog_text);
        StringList extra_arguments = flags;
        extra_arguments.insert(extra_arguments.end(),
                               {"--Mdir", entry_directory / "generated", entry_directory / "nearsim_top.sv"});
        const Verilator& verilator = Verilator::find(location);
        verilator.require_success(verilator.run(verilator_arguments, extra_arguments, location), location);
        compile_model(runtime, entry_directory);
    });

    // The library is never unloaded, because an exception that it throws may outlive the model.
    void* library = dlopen((directory / "model.so").c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
        const std::string error = dlerror(), undefined_symbol_prefix = "undefined symbol: ";
        const size_t position = error.find(undefined_symbol_prefix);
        if (position == std::string::npos || !user_source_text.contains("\"DPI"))
            throw std::runtime_error(error);
        location.fail(fmt::format("the RTL imports '{}' through DPI, which is not supported",
                                  error.substr(position + undefined_symbol_prefix.size())));
    }
    return std::unique_ptr<Model>(reinterpret_cast<Model::Factory*>(dlsym(library, "nearsim_model"))(seed));
}

}  // namespace nearsim
