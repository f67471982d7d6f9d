#pragma once

#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/knn/index/batch_pruner.h"

namespace nearsim {

/// Prunes batches without a datapath of its own. Stores the common most significant bits of each batch's
/// points, tests `lanes` such prefixes at a time on the BDU array, and issues the surviving batches in order,
/// taking one cycle for each.
class PrefixFilter : public BatchPruner {
public:
    static constexpr std::array capabilities{capability::batch_pruning, capability::prefix_pruning};

    struct Config {
        KnnShape shape;

        void declare(Parameters& parameters) { shape.declare(parameters); }
    };

    PrefixFilter(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override { return {{"sram", 1, store.macro.size}}; }

private:
    uint64_t load_boxes(BoundingBoxes boxes) override;
    void scan_batches(std::span<const uint32_t> queries) override;

    Matrix<uint32_t> prefixes_;  ///< in the format of ArrayLink::prefixes
    std::vector<uint8_t> survivors_;
};

}  // namespace nearsim
