#pragma once

#include "nearsim/algorithms/knn/decoded_batches.h"
#include "nearsim/modules/knn/links.h"
#include "nearsim/tlm/initiator.h"

namespace nearsim {

class Parameters;

/// Fetches the bit planes for a distance array, and thereby determines when each bit level can start.
///
/// The leading levels of a batch are *streamed* in one burst that ends at the level where the last lane
/// terminates. These are the levels in the scratchpad, or all levels if main memory has a fixed latency. The
/// other levels are read from main memory in *lines*, each requested `prefetch` levels before it is needed.
///
/// With timing=lt, a burst from a fixed-latency memory is timed analytically, without a transaction. A batch
/// whose lines all hit an open DRAM row also needs no transaction: it reuses the cached timing of the first
/// such batch with the same depth and alignment.
class BitPlaneFetchUnit {
public:
    struct Config {
        unsigned line = 64;
        unsigned prefetch = 1;
        unsigned line_buffers = 16;

        void declare(Parameters& parameters);
        void declare_prefetch(Parameters& parameters);
    };
    using LevelStarts = std::array<Tick, max_bits>;

    /// Whether the array consumes planes as they arrive or waits for a complete batch. With per_batch,
    /// run_batch() returns the arrival time of the batch and includes no compute time.
    enum class FetchGranularity { per_plane, per_batch };

    BitPlaneFetchUnit(Block& array, const Config& config, FetchGranularity granularity);

    /// Selects `region` and decodes its planes. Advances `now` only if the memory supports neither DMI nor
    /// debug transport.
    DecodedBatches open_region(const PlaneLayout& layout, const ArrayLink::Region& region, Tick& now);

    /// True if a batch's duration depends only on its depth, so account_batches() can replace run_batch().
    bool is_uniform() const { return !stream_time_.empty() && streamed_levels_ == layout_.get_bits(); }
    /// Records `batch_count` batches of `depth` levels each, and returns their total duration.
    Tick account_batches(unsigned depth, uint64_t batch_count) {
        batch_count_by_depth_[depth] += batch_count;
        return batch_count * std::max(compute_time_[depth], stream_time_[depth]);
    }
    /// Runs one batch from `start`, and returns the end time of its last level. `starts` may be null.
    Tick run_batch(size_t batch, unsigned depth, Tick start, LevelStarts* starts) {
        if (starts == nullptr && depth < transaction_free_depth_limit_)
            return start + account_batches(depth, 1);
        if (!timing_cache_.empty()) {
            const CachedBatchTiming& cached_timing = get_cached_timing(batch, depth);
            if (is_within_window(batch, start, cached_timing))
                return replay_cached_timing(cached_timing, depth, start, starts);
        }
        return simulate_batch(batch, depth, start, starts);
    }
    /// Ends a scan: waits for the lines in flight, and reports the analytically timed bursts to the memory.
    Tick flush_requests(Tick now);

    Item get_buffer_item() const { return {"sram", 1, static_cast<double>(line_data_.size())}; }
    Address get_batch_address(size_t batch) const {
        return region_.planes + batch * layout_.get_batch_bytes();
    }

    Initiator memory;
    Initiator local;
    Counter fetched_bytes;

private:
    struct LineBuffer {
        Initiator::PendingTransaction read;
        unsigned level = 0;  ///< first level that needs this line
    };
    /// Line request state of the current batch.
    struct BatchRequests {
        Address batch_address;
        Address next_line;
        unsigned requested_levels;  ///< number of levels requested so far
        Tick issue_time;
        uint64_t oldest_line;  ///< first line not yet waited for
        LevelStarts& arrival;
    };

    /// Cached timing of a batch whose reads were all DRAM row hits with no refresh. Times are relative to the
    /// start of the batch.
    struct CachedBatchTiming {
        Tick duration = invalid_tick / 2;
        uint64_t line_count = 0;
        size_t level_starts_offset = 0;  ///< index into `cached_level_starts_`
    };

    CachedBatchTiming& get_cached_timing(size_t batch, unsigned depth) {
        return timing_cache_[(get_batch_address(batch) & (config_.line - 1)) * (max_bits + 1) + depth];
    }
    bool is_within_window(size_t batch, Tick start, const CachedBatchTiming& batch_timing) const {
        return start + batch_timing.duration <= window_.end_time &&
               get_first_line_address(batch) >= window_begin_address_ &&
               get_first_line_address(batch) + batch_timing.line_count * config_.line <= window_end_address_;
    }
    Tick replay_cached_timing(const CachedBatchTiming& cached_timing, unsigned depth, Tick start,
                              LevelStarts* starts) {
        ++batch_count_by_depth_[std::min(depth, streamed_levels_)];
        replayed_line_count_ += cached_timing.line_count;
        for (unsigned level = 0; starts != nullptr && level < depth; ++level) {
            (*starts)[level] = start + cached_level_starts_[cached_timing.level_starts_offset + level];
        }
        return start + cached_timing.duration;
    }
    Address get_first_line_address(size_t batch) const {
        return (get_batch_address(batch) + layout_.count_bytes(streamed_levels_)) & -Address{config_.line};
    }
    Tick simulate_batch(size_t batch, unsigned depth, Tick start, LevelStarts* starts);
    Tick run_levels(size_t batch, unsigned depth, Tick start, LevelStarts& starts);
    std::vector<std::byte> read_bytes(Initiator& port, Address address, uint64_t bytes, Tick& now) const;
    void request_lines(BatchRequests& requests, unsigned last_level, Tick now);
    void wait_for_oldest_line(BatchRequests& requests);
    LineBuffer& get_line_buffer(uint64_t line_index) {
        return line_buffers_[line_index & (line_buffers_.size() - 1)];
    }

    Config config_;
    FetchGranularity granularity_;
    const Clock& clock_;
    PlaneLayout layout_;
    ArrayLink::Region region_{};
    Initiator* stream_ = &memory;
    Address stream_address_ = 0;
    unsigned streamed_levels_ = 0;
    unsigned transaction_free_depth_limit_ = 0;  ///< batches of smaller depth need no transaction
    std::vector<Tick> compute_time_;             ///< by depth
    std::vector<Tick> stream_time_;              ///< by depth; empty when each burst is a real transaction
    std::array<uint64_t, max_bits + 1> batch_count_by_depth_{};
    std::vector<CachedBatchTiming> timing_cache_;  ///< by alignment and depth; empty if caching is disabled
    std::vector<Tick> cached_level_starts_;
    ConstantLatencyWindow window_;
    Address window_begin_address_ = 0;
    Address window_end_address_ = 0;
    uint64_t replayed_line_count_ = 0;
    std::vector<LineBuffer> line_buffers_;
    uint64_t lines_issued_ = 0;
    std::vector<std::byte> line_data_;
    std::vector<std::byte> stream_data_;
};

}  // namespace nearsim
