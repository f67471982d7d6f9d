#pragma once

#include <variant>

#include "nearsim/modules/ip/ip_block.h"
#include "nearsim/modules/knn/bdu_array.h"
#include "nearsim/modules/knn/controller.h"
#include "nearsim/modules/knn/index/box_tree.h"
#include "nearsim/modules/knn/index/index_builder.h"
#include "nearsim/modules/knn/index/prefix_filter.h"
#include "nearsim/modules/knn/parallel_array.h"
#include "nearsim/modules/knn/previous_knn.h"
#include "nearsim/modules/knn/refill_array.h"
#include "nearsim/modules/knn/running_mean.h"
#include "nearsim/modules/knn/topk.h"
#include "nearsim/modules/knn/vote/vote_unit.h"
#include "nearsim/modules/memory/sram.h"

namespace nearsim {

/// A kNN engine. Its parts match the `hardware:` section of `pipeline: knn`.
class KnnIp : public IpBlock {
public:
    struct Config {
        KnnShape shape{};  ///< overrides the shape in each part's config

        std::variant<BduArray::Config, RefillArray::Config, ParallelArray::Config> array{};
        TopK::Config topk{};
        bool previous_knn = false;
        std::optional<RunningMean::Config> running_mean{};
        std::optional<VoteUnit::Config> vote{};
        std::variant<std::monostate, BoxTree::Config, PrefixFilter::Config> skip{};
        IndexBuilder::Config index{};  ///< instantiated if points are reordered or `skip` is set
        std::optional<Sram::Config> scratchpad{};
        Dma::Config dma{};  ///< instantiated if `scratchpad` is set
        KnnController::Config controller{};
        Interconnect::Config memory_controller = make_zero_latency_config();
        /// Edits the block graph before it is validated, to replace blocks or add your own.
        std::function<void(SystemSpec&)> customize{};
    };

    /// Throws InputError if a config value is out of range.
    KnnIp(const sc_core::sc_module_name& name, const Config& config, const Context& context = {});
};

}  // namespace nearsim
