#include "nearsim/testbench/scenario/generator.h"

#include <algorithm>
#include <array>

namespace nearsim {
namespace {

void declare_frame(size_t& frame, Parameters& parameters, const char* help) {
    parameters.number("frame", frame, {0, 1e6}, "", help);
}

template <class Options>
void declare_box(Options& options, Parameters& parameters) {
    parameters.number("points", options.points, {1, max_points}, "", "Number of points");
    parameters.number("dimensions", options.dimensions, {1, max_dimensions}, "",
                      "Number of coordinates per point");
    parameters.number("low", options.low, {-1e30, 1e30}, "", "Inclusive lower bound of the coordinates");
    parameters.number("high", options.high, {-1e30, 1e30}, "", "Exclusive upper bound of the coordinates");
    parameters.rule("high", [&options] { return options.high > options.low; }, "must be greater than 'low'");
    parameters.rule(
        "points", [&options] { return options.points * options.dimensions <= max_generated_values; },
        "* 'dimensions' must be <= 2^30");
    declare_frame(options.frame, parameters, "Frame index; frames with the same seed are independent");
}

void declare_options(LidarOptions& options, Parameters& parameters) {
    parameters.number("beams", options.beams, {1, 1024}, "", "Number of vertically stacked laser beams");
    parameters.number("steps", options.steps, {1, 65536}, "", "Azimuth steps per revolution");
    declare_frame(options.frame, parameters,
                  "Frame index; the sensor advances 1 m along the street per frame");
    parameters.number("noise", options.noise, {0, 1}, "m", "Standard deviation of the range");
}

void declare_options(UniformOptions& options, Parameters& parameters) { declare_box(options, parameters); }

void declare_options(DriftOptions& options, Parameters& parameters) {
    declare_box(options, parameters);
    parameters.number("step", options.step, {0, 1}, "",
                      "Maximum main drift per axis, as a fraction of high - low");
}

void declare_options(FunctionOptions& options, Parameters& parameters) {
    parameters.choice("function", options.function, {"circle", "rosenbrock", "rastrigin", "ackley"},
                      "Test function that computes each point's target; circle is the sum of squares");
    declare_box(options, parameters);
    parameters.number("decimals", options.decimals, {0, 15}, "",
                      "Number of decimal digits of coordinates and targets");
}

Dataset generate(const FunctionOptions& options, uint64_t seed) { return generate_function(options, seed); }
Dataset generate(const LidarOptions& options, uint64_t seed) { return generate_lidar(options, seed); }
Dataset generate(const UniformOptions& options, uint64_t seed) { return generate_uniform(options, seed); }
Dataset generate(const DriftOptions& options, uint64_t seed) { return generate_drift(options, seed); }

struct GeneratorKind {
    const char* name;
    const char* help;
    Generator::Options defaults;
};

/// Must have the same order as the alternatives of Generator::Options.
constexpr std::array<GeneratorKind, 4> generator_kinds{{
    {"lidar", "One revolution of a spinning LiDAR on a car in a street", LidarOptions{}},
    {"uniform", "Points uniformly distributed in a box", UniformOptions{}},
    {"drift", "A random walk of queries through a box, in small steps", DriftOptions{}},
    {"function", "Points uniformly distributed in a box, with a test function's values as targets",
     FunctionOptions{}},
}};

}  // namespace

std::vector<std::string> Generator::get_kind_names() {
    std::vector<std::string> names;
    names.reserve(generator_kinds.size());
    for (const GeneratorKind& kind : generator_kinds) names.emplace_back(kind.name);
    return names;
}

std::string Generator::get_help(const std::string& kind) {
    return std::ranges::find(generator_kinds, kind, &GeneratorKind::name)->help;
}

void Generator::declare(Parameters& parameters) {
    parameters.add({"kind", "Generator type", "a generator", [](const Node& /*read_first*/) {},
                    [this] { return Node::make_scalar(get_kind_names()[options.index()]); }});
    std::visit([&](auto& kind_options) { declare_options(kind_options, parameters); }, options);
}

void Generator::read(const Node& node) {
    if (const Node* kind = node.find("kind")) {
        const auto* found = std::ranges::find(generator_kinds, kind->text, &GeneratorKind::name);
        if (found == generator_kinds.end())
            kind->fail(format_unknown_name("generator", kind->text, get_kind_names()));
        options = found->defaults;
    }
    Parameters::from_config(*this).read(node);
}

Dataset Generator::run(uint64_t seed) const {
    return std::visit([seed](const auto& kind_options) { return generate(kind_options, seed); }, options);
}

}  // namespace nearsim
