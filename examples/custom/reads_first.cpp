// A custom policy: any DRAM can select it with `scheduler: reads_first`.
#include <algorithm>

#include "nearsim/core/members.h"
#include "nearsim/core/prices.h"
#include "nearsim/modules/memory/dram/scheduling_policy.h"

namespace {

using namespace nearsim;

const Registry<OwnPrices> ranker_prices({"reads_first", R"(
request_ranker: {source: An example and no measurement., energy_pj: 0.4, area_um2: 900}
)"});

/// Schedules reads before writes, and row hits first within each group. A bank's oldest request is served
/// after `patience` requests have bypassed it.
class ReadsFirst : public dram::SchedulingPolicy {
public:
    struct Config {
        unsigned patience = 8;

        void declare(Parameters& parameters) {
            parameters.number("patience", patience, {0, 1024}, "", "Requests that may pass a bank's oldest");
        }
    };

    ReadsFirst(Block& block, const Config& config)
        : config_(config),
          overtakes_(block, "overtakes", "Requests that passed a bank's oldest"),
          rankings_(block, "ranking", "Rank a bank's queue", {{"request_ranker"}}) {}

    Bill inventory() const override { return {{"request_ranker"}}; }

    size_t choose(uint32_t channel, dram::Bank bank, dram::Row open_row,
                  std::span<const dram::QueuedBurst> queue) override {
        const auto rank = [&](const dram::QueuedBurst& burst) {
            return std::pair(burst.write, burst.row != open_row);
        };
        rankings_ += 1;
        unsigned& passed = passed_[{channel, bank}];
        const size_t best =
            passed < config_.patience ? std::ranges::min_element(queue, {}, rank) - queue.begin() : 0;
        passed = best == 0 ? 0 : passed + 1;
        overtakes_ += best == 0 ? 0 : 1;
        return best;
    }

private:
    Config config_;
    Counter overtakes_;
    Action rankings_;
    std::map<std::pair<uint32_t, dram::Bank>, unsigned> passed_;
};

const auto reads_first_type =
    register_policy<ReadsFirst>("reads_first", "Serves a bank's reads before its writes");

}  // namespace
