#pragma once

#include "nearsim/algorithms/knn/boxes.h"
#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/knn/links.h"
#include "nearsim/modules/knn/shape.h"
#include "nearsim/modules/memory/sram_cost.h"
#include "nearsim/tlm/initiator.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

/// Base class of the blocks between the controller and a distance array that issue only the batches that can
/// contain a neighbour. At the start of a job, reads each batch's bounding box and stores the derived data in
/// a private SRAM.
class BatchPruner : public Block {
public:
    static constexpr std::array capabilities{capability::batch_pruning};

    Target control;
    Initiator array{*this, {"array", ArrayLink::protocol, "To the distance array"}};
    Initiator memory{*this, {"memory", memory_protocol, "Reads the bounding boxes"}};
    SramCost store;

    Counter index_build_cycles{*this, "index_build_cycles", "Cycles spent loading bounding boxes"};
    Counter skip_cycles{*this, "skip_cycles", "Cycles spent selecting batches"};
    Counter batches_run{*this, "batches_run", "Batches that were not skipped"};

protected:
    BatchPruner(const sc_core::sc_module_name& name, const Context& context, const KnnShape& shape,
                uint64_t store_bytes, uint64_t bytes_per_cycle);

    /// Stores the batches' bounding boxes, and returns the number of cycles required.
    virtual uint64_t load_boxes(BoundingBoxes boxes) = 0;
    /// Selects the batches for `queries` (one per column), and calls run_batch() for each.
    virtual void scan_batches(std::span<const uint32_t> queries) = 0;

    void run_batch(uint64_t batch);
    void advance_selection_cycles(uint64_t cycles);

    const KnnShape shape_;
    Tick now_ = 0;

private:
    void serve_request(Payload& payload);
    void open_region(const ArrayLink::Region& region);

    Probe selecting_{*this, "choosing", 1, "High in each batch selection cycle"};
};

}  // namespace nearsim
