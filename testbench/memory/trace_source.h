#pragma once

#include "nearsim/core/parameters.h"
#include "nearsim/io/trace.h"

namespace nearsim {

/// The `data:` section of `pipeline: memory`.
class TraceSource {
public:
    void declare(Parameters& parameters);
    std::vector<TraceEntry> load(uint64_t seed) const;

private:
    struct GeneratorConfig : TraceGeneratorOptions {
        void declare(Parameters& parameters);
    };
    struct TraceConfig {
        std::filesystem::path path;
        GeneratorConfig generator;
        size_t limit = 0;
        uint64_t wrap = 0;

        void declare(Parameters& parameters);
    };

    TraceConfig trace_;
};

}  // namespace nearsim
