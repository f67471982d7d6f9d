#pragma once

#include "nearsim/core/parameters.h"

// Scenario sections that configure traces and waveforms.
namespace nearsim {

struct TraceOptions {
    unsigned resolution = 100;
    double interval_ns = 0;

    void declare(Parameters& parameters) {
        parameters.number("resolution", resolution, {1, 1e6}, "",
                          "Minimum time per row = elapsed time / resolution, which bounds the file sizes");
        parameters.number("interval", interval_ns, {0, 1e15}, "ns",
                          "Fixed minimum time per row, used instead of `resolution`; 0 disables it");
    }
};

struct WaveformOptions {
    enum class Format { vcd, fst };

    double from_ns = 0;
    double to_ns = 0;
    uint64_t first_query = 0;
    uint64_t queries = 0;
    uint64_t limit = 32 << 20;
    std::vector<std::string> include, exclude;
    Format format = Format::vcd;

    void declare(Parameters& parameters) {
        parameters.number("from", from_ns, {0, 1e15}, "ns", "Earliest start time of the waveform");
        parameters.number("to", to_ns, {0, 1e15}, "ns",
                          "End time of the waveform; 0 is the end of the simulation");
        parameters.number("first_query", first_query, {0, 0x1p40}, "",
                          "Index of the first query or sample to record");
        parameters.number("queries", queries, {0, 0x1p40}, "",
                          "Number of queries or samples to record; 0 records all");
        parameters.number("limit", limit, {1 << 10, 0x1p40}, "B",
                          "Size of the value-change data at which recording stops");
        parameters.add_string_list("include", include,
                                   "Scopes or signals to record, such as array.rtl; * and ? are wildcards; "
                                   "an empty list records all");
        parameters.add_string_list("exclude", exclude,
                                   "Scopes or signals to omit, even if they match `include`");
        parameters.choice("format", format, {"vcd", "fst"},
                          "Waveform file format; fst writes wave.fst using GTKWave's vcd2fst");
        parameters.rule("to", [this] { return to_ns == 0 || to_ns > from_ns; }, "must be later than 'from'");
    }
};

}  // namespace nearsim
