#include "nearsim/testbench/memory/trace_source.h"

namespace nearsim {

void TraceSource::GeneratorConfig::declare(Parameters& parameters) {
    parameters.choice("kind", kind, {"sequential", "random"}, "Address pattern");
    parameters.number("requests", requests, {1, max_trace_requests}, "", "Number of requests");
    parameters.number("span", span, {1, 0x1p44}, "B", "Exclusive upper bound of the addresses");
    parameters.number("stride", stride, {1, 0x1p44}, "B", "Address stride; each address is a multiple of it");
    parameters.number("write_share", write_share, {0, 1}, "", "Probability that a request is a write");
    parameters.number("interval", interval, {0, 1e4}, "cycles",
                      "Time between requests; 0 makes all requests ready at cycle 0");
}

void TraceSource::TraceConfig::declare(Parameters& parameters) {
    parameters.path("path", path, "Trace file with lines of \"0xADDRESS READ|WRITE CYCLE\"");
    parameters.add({"generate", "Generates a trace from the seed instead of reading `path`", "section",
                    [this](const Node& node) { Parameters::from_config(generator).read(node); },
                    [this] { return path.empty() ? Parameters::from_config(generator).write() : Node{}; },
                    [this] { return Parameters::from_config(generator).describe(); }});
    parameters.add_exclusive_keys("path", "generate");
    parameters.number("limit", limit, {0, max_trace_requests}, "",
                      "Maximum number of requests to replay; 0 replays all");
    parameters.number("wrap", wrap, {0, 0x1p44}, "B",
                      "Addresses are taken modulo this size; 0 disables wrapping");
}

void TraceSource::declare(Parameters& parameters) {
    parameters.section("trace", trace_, "Memory request trace, read from a file or generated");
}

std::vector<TraceEntry> TraceSource::load(uint64_t seed) const {
    TraceGeneratorOptions options = trace_.generator;
    if (trace_.limit != 0) options.requests = std::min(options.requests, trace_.limit);
    auto entries =
        trace_.path.empty() ? generate_trace(options, seed) : read_trace(trace_.path, trace_.limit);
    if (trace_.wrap == 0) return entries;
    for (TraceEntry& entry : entries) entry.address %= trace_.wrap;
    return entries;
}

}  // namespace nearsim
