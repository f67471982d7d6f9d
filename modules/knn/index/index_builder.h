#pragma once

#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/knn/links.h"
#include "nearsim/modules/knn/shape.h"
#include "nearsim/modules/memory/sram_cost.h"
#include "nearsim/tlm/initiator.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

/// Sorts the references, splits them into batches, and writes each batch's planes, file row indices and
/// bounding box. Can also sort the queries. Each pass processes `width` records (a point and its index) per
/// cycle.
///
/// The input and the outputs carry real data. The intermediate passes generate the same memory traffic as the
/// hardware, but with dummy data.
class IndexBuilder : public Block {
public:
    static constexpr std::array capabilities{capability::index_building};

    struct Config {
        KnnShape shape;
        unsigned width = 4;
        uint64_t buffer = 32 << 10;

        void declare(Parameters& parameters);
    };

    IndexBuilder(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override;

private:
    static constexpr uint64_t burst_bytes = 1024;
    static constexpr size_t bursts_in_flight = 4;
    static constexpr uint64_t bucket_bytes = 64;
    static constexpr uint64_t bucket_count = 256;
    /// The histograms are summed at 8 buckets per cycle.
    static constexpr uint64_t histogram_cycles = bucket_count / 8;

    Config config_;
    KnnWidths widths_{config_.shape};
    uint64_t record_bytes_ = config_.shape.get_point_bytes() + 4;

public:
    Target control;
    Initiator memory{*this, {"memory", memory_protocol, "Reads and writes main memory"}};
    SramCost buffer{*this, "buffer_", config_.buffer, ceil_div(2 * record_bytes_ * config_.width, 8)};
    SramCost histogram{*this, "histogram_", 1024};

    Counter index_build_cycles{*this, "index_build_cycles",
                               "Cycles spent building the index, including memory stalls"};
    Counter moved_bytes{*this, "moved_bytes", "Bytes read from and written to main memory"};
    Action processed_records{*this, "record", "Process one record in one pass", make_datapath_bill(1)};

private:
    /// A main memory range that a pass reads or writes completely. If `data` is null, only the timing is
    /// modelled.
    struct Stream {
        Address address = 0;
        uint64_t bytes = 0;
        std::byte* data = nullptr;
        bool scattered = false;  ///< written to 256 buckets, one line at a time
    };

    void serve_request(Payload& payload);
    void build_index(const IndexLink::Job& job, bool is_reference_job);
    void write_batches(const IndexLink::Job& job, const Stream& sorted, const Matrix<uint32_t>& points,
                       std::vector<uint32_t>& order);
    void sort_by_morton(uint64_t record_count, Address& source, Address& destination);
    void split_kd_node(uint64_t record_count, Address source, Address destination, bool on_chip);
    void count_digits(uint64_t record_count, const Stream& input);
    void run_pass(uint64_t record_count, const Stream& input, std::initializer_list<Stream> outputs);
    Bill make_datapath_bill(double instance_count) const;

    PlaneLayout layout_;
    Tick now_ = 0;
    std::vector<std::byte> zeros_, sink_;
    Probe passes_probe_{*this, "passes", 32, "Number of passes started"};
    uint64_t pass_count_ = 0;
};

}  // namespace nearsim
