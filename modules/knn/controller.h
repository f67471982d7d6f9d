#pragma once

#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/dma_controller.h"
#include "nearsim/modules/knn/links.h"
#include "nearsim/modules/knn/shape.h"
#include "nearsim/modules/memory/dma.h"

namespace nearsim {

/// Sequences a kNN job. Fills the scratchpad, then for each query group fetches the queries, seeds the TopK
/// from the cache, scans the references on the array, and writes back the TopK entries.
class KnnController : public DmaController {
public:
    static constexpr std::array capabilities{capability::knn_controller};

    enum class Dataflow { queries_outermost, tiles_outermost };

    struct Config {
        KnnShape shape;
        Dataflow dataflow = Dataflow::queries_outermost;
        unsigned transfer_width = 64;
        uint64_t scratchpad_bytes = 0;  ///< 0 means unlimited

        void declare(Parameters& parameters);
    };
    /// The values of the `state` probe.
    enum State { idle, filling, fetching, seeding, scanning, writing_back, voting, indexing };

    KnnController(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill critical_path() const override { return {{"register_bit"}, {"adder", 1, 48}, {"mux_bit", 2}}; }

    Initiator array{*this, {"array", ArrayLink::protocol, "To the distance array"}};
    Initiator topk{*this, {"topk", TopKLink::protocol, "To the TopK"}};
    Initiator cache{
        *this, {"cache", CacheLink::protocol, "To the previous-kNN cache", Socket::Requirement::optional}};
    Initiator mean{*this, {"mean", MeanLink::protocol, "To the running mean", Socket::Requirement::optional}};
    Initiator vote{*this, {"vote", VoteLink::protocol, "To the vote unit", Socket::Requirement::optional}};
    Initiator index{*this,
                    {"index", IndexLink::protocol, "To the index builder", Socket::Requirement::optional}};
    Initiator fill{
        *this, {"fill", dma_protocol, "To the DMA that fills the scratchpad", Socket::Requirement::optional}};

    Register planes_address =
        job_register("planes_address", 0, "Address of the references in bit-plane layout");
    Register points_address =
        job_register("points_address", 1,
                     "Address of the references in row-major layout, for the cache and the index builder");
    Register widths_address =
        job_register("widths_address", 2,
                     "Address of the bit widths, one byte per dimension, for dimension_wise encoding");
    Register reference_count = job_register(
        "reference_count", 3, "Number of references, from k to most_references rounded up to a power of two");
    Register queries_address =
        job_register("queries_address", 4, "Address of the queries in row-major layout");
    Register query_count = job_register("query_count", 5, "Number of queries");
    Register results_address =
        job_register("results_address", 6, "Address of the result buffer: k 16-byte entries per query");
    Register values_address = job_register(
        "values_address", 7, "Address of the class numbers or regression targets: one double per reference");
    Register predictions_address =
        job_register("predictions_address", 8,
                     "Address of the prediction buffer: one double per query; 0 disables the vote");
    Register indices_address = job_register(
        "indices_address", 9, "Address of the index buffer for reordered references: 4 bytes per reference");
    Register boxes_address = job_register(
        "boxes_address", 10, "Address of the index builder's bounding box buffer: one box per batch");
    Register query_order_address = job_register(
        "query_order_address", 11, "Address of the index buffer for reordered queries: 4 bytes per query");
    Register work_address = job_register("work_address", 12, "Address of the index builder's workspace");
    Register index_ready = job_register("index_ready", 13, "1 reuses the index built by an earlier job");

    Counter fill_stall_cycles{*this, "fill_stall_cycles", "Cycles spent waiting for the scratchpad to fill"};

private:
    /// A range of references scanned as a unit, and the DMA copy that loads it into the scratchpad.
    struct Tile {
        ArrayLink::Region region;
        DmaCopy copy;
    };

    void check_job() const;
    Tick run_job(Tick start) override;
    PlaneLayout read_layout();
    void build_index();
    std::vector<Tile> plan_tiles(const PlaneLayout& layout) const;
    void run_tile(size_t tile, size_t tile_count);
    void run_group(uint64_t first_query, size_t group_size, bool resume);
    void predict_group(uint64_t first_query, size_t group_size);
    void read_query_rows(uint64_t first_query, size_t group_size);
    /// Splits `data` into one equal part per query of the group, and transfers each part to or from that
    /// query's row of the table at `table_address`.
    void transfer_rows(tlm::tlm_command command, Address table_address, std::span<std::byte> data);
    void set_state(State state) { state_.set(now_, state); }

    Config config_;
    /// Address and widths of the planes that the index builder wrote most recently.
    struct {
        Address planes = ~Address{0};
        std::vector<uint8_t> widths;
    } built_index_;
    std::vector<Tile> tiles_;
    std::vector<uint32_t> query_rows_;
    std::vector<std::byte> packed_queries_;
    std::vector<uint32_t> queries_;
    std::vector<Neighbor> entries_;
    std::vector<uint128> kth_distances_;
    std::vector<double> predictions_;
    Probe state_{*this, "state", 3, "0 idle, 1 fill, 2 fetch, 3 seed, 4 scan, 5 write back, 6 vote, 7 index"};
    Probe query_{*this, "query", 32, "Row index in memory of the query in column 0"};
};

}  // namespace nearsim
