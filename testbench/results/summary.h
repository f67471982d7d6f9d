#pragma once

#include <string>

#include "nearsim/testbench/scenario/pipeline.h"

namespace nearsim {

class Scenario;
class System;

/// Builds summary.json without its `host` section. `reports` holds one report per workload, in job order.
Json make_summary(const Scenario& scenario, const System& system, const std::vector<Json>& reports);

/// Builds the summary of a run with engine=host, which has no blocks and takes no simulated time.
Json make_host_summary(const Scenario& scenario, const Json& report);

/// Formats the table that `nearsim run` prints.
std::string format_summary_table(const Json& summary);

}  // namespace nearsim
