#include "nearsim/modules/knn/bit_plane_fetch_unit.h"

#include "nearsim/core/parameters.h"

namespace nearsim {

void BitPlaneFetchUnit::Config::declare(Parameters& parameters) {
    parameters.number("line", line, {1, 4096}, "B", "Size of a request to DRAM or NVM");

    parameters.number("line_buffers", line_buffers, {1, 1024}, "",
                      "Maximum number of line requests in flight");
    parameters.rule("line", [this] { return std::has_single_bit(line); }, "must be a power of two");
    parameters.rule(
        "line_buffers", [this] { return std::has_single_bit(line_buffers); }, "must be a power of two");
}

void BitPlaneFetchUnit::Config::declare_prefetch(Parameters& parameters) {
    parameters.number("prefetch", prefetch, {0, max_bits}, "levels", "Prefetch distance of line requests");
}

BitPlaneFetchUnit::BitPlaneFetchUnit(Block& array, const Config& config, FetchGranularity granularity)
    : memory(array, {"memory", memory_protocol, "Reads planes from main memory"}),
      local(array,
            {"local", memory_protocol, "Reads planes from the scratchpad", Socket::Requirement::optional}),
      fetched_bytes(array, "fetched_bytes",
                    "Bytes of bit planes requested from main memory and the scratchpad"),
      config_(config),
      granularity_(granularity),
      clock_(array.clock()),
      line_buffers_(config.line_buffers),
      line_data_(size_t{config.line} * config.line_buffers) {
    if (granularity == FetchGranularity::per_batch) config_.prefetch = max_bits;
}

std::vector<std::byte> BitPlaneFetchUnit::read_bytes(Initiator& port, Address address, uint64_t bytes,
                                                     Tick& now) const {
    std::vector<std::byte> data(bytes);
    if (port.peek(address, data)) return data;
    for (uint64_t offset = 0; offset < bytes; offset += config_.line) {
        const std::span chunk(&data[offset], std::min<uint64_t>(config_.line, bytes - offset));
        now = clock_.edge(port.read(address + offset, chunk, now));
    }
    return data;
}

DecodedBatches BitPlaneFetchUnit::open_region(const PlaneLayout& layout, const ArrayLink::Region& region,
                                              Tick& now) {
    layout_ = layout;
    region_ = region;
    const unsigned bits = layout.get_bits();
    const bool has_resident_levels = region.resident_levels > 0;
    if (region.point_count == 0 || region.resident_levels > bits ||
        (has_resident_levels && !local.is_bound())) {
        throw BusError(tlm::TLM_GENERIC_ERROR_RESPONSE);
    }
    // Clear the state left by a failed job.
    std::ranges::fill(line_buffers_, LineBuffer{});
    batch_count_by_depth_ = {};
    replayed_line_count_ = 0;
    window_ = {};

    stream_ = has_resident_levels ? &local : &memory;
    stream_address_ = has_resident_levels ? region.local_planes : region.planes;
    const auto get_read_latency = [&](uint64_t bytes) {
        return stream_->bulk(tlm::TLM_READ_COMMAND, stream_address_, std::max<uint64_t>(bytes, 1), 0);
    };
    const bool fixed_latency = get_read_latency(1).has_value();
    streamed_levels_ = has_resident_levels || !fixed_latency ? region.resident_levels : bits;

    compute_time_.clear();
    stream_time_.clear();
    const bool loosely_timed = memory.timing == Timing::lt;
    const bool closed_form = fixed_latency && loosely_timed;
    for (unsigned depth = 0; depth <= bits; ++depth) {
        compute_time_.push_back(
            granularity_ == FetchGranularity::per_plane ? clock_.ticks(layout.count_planes(depth)) : 0);
        if (closed_form && depth <= streamed_levels_) {
            stream_time_.push_back(
                layout.count_bytes(depth) == 0
                    ? 0
                    : clock_.edge(get_read_latency(layout.count_bytes(depth)).value_or(0)));
        }
    }
    const unsigned prefetching_levels = streamed_levels_ < bits ? config_.prefetch : 0;
    transaction_free_depth_limit_ =
        closed_form ? streamed_levels_ + 1 - std::min(prefetching_levels, streamed_levels_) : 0;
    const bool caches_timing =
        loosely_timed && streamed_levels_ < bits && (fixed_latency || streamed_levels_ == 0);
    timing_cache_.assign(caches_timing ? size_t{config_.line} * (max_bits + 1) : 0, {});
    cached_level_starts_.clear();
    stream_data_.resize(layout.count_bytes(streamed_levels_));

    const uint64_t batch_count = layout.count_batches(region.point_count);
    const uint64_t resident_bytes = layout.count_bytes(region.resident_levels);
    auto planes = region.resident_levels == bits
                      ? std::vector<std::byte>(batch_count * layout.get_batch_bytes())
                      : read_bytes(memory, region.planes, batch_count * layout.get_batch_bytes(), now);
    const auto resident_planes = read_bytes(local, region.local_planes, batch_count * resident_bytes, now);
    for (uint64_t batch = 0; batch < batch_count; ++batch) {
        std::copy_n(resident_planes.data() + batch * resident_bytes, resident_bytes,
                    planes.data() + batch * layout.get_batch_bytes());
    }
    return {layout, planes, region.point_count};
}

Tick BitPlaneFetchUnit::simulate_batch(size_t batch, unsigned depth, Tick start, LevelStarts* starts) {
    LevelStarts unused_starts;
    LevelStarts& level_starts = starts != nullptr ? *starts : unused_starts;
    const uint64_t lines_before = lines_issued_;
    const Tick end = run_levels(batch, depth, start, level_starts);
    const CachedBatchTiming batch_timing{end - start, lines_issued_ - lines_before,
                                         cached_level_starts_.size()};
    if (timing_cache_.empty() || batch_timing.line_count == 0) return end;

    if (get_cached_timing(batch, depth).line_count == 0 && start >= window_.start_time &&
        is_within_window(batch, start, batch_timing)) {
        get_cached_timing(batch, depth) = batch_timing;
        for (unsigned level = 0; level < depth; ++level)
            cached_level_starts_.push_back(level_starts[level] - start);
    }
    window_begin_address_ = get_first_line_address(batch + 1);
    window_ = memory.report_row_hit_reads(window_begin_address_, config_.line, 0);
    window_end_address_ = window_begin_address_ + window_.bytes;
    return end;
}

Tick BitPlaneFetchUnit::run_levels(size_t batch, unsigned depth, Tick start, LevelStarts& starts) {
    const unsigned streamed_depth = std::min(depth, streamed_levels_);
    Initiator::PendingTransaction burst{nullptr, start};
    if (!stream_time_.empty()) {
        ++batch_count_by_depth_[streamed_depth];
        burst.finish_time += stream_time_[streamed_depth];
    } else if (const uint64_t bytes = layout_.count_bytes(streamed_depth); bytes > 0) {
        const Address address = stream_address_ + batch * layout_.count_bytes(streamed_levels_);
        burst = stream_->start(tlm::TLM_READ_COMMAND, address, stream_data_.data(), bytes, start);
        fetched_bytes += bytes;
    }

    // Until a level starts, its entry in `starts` holds the arrival time of its lines.

    BatchRequests requests{get_batch_address(batch),
                           get_first_line_address(batch),
                           streamed_levels_,
                           start,
                           lines_issued_,
                           starts};
    for (unsigned level = 0; level < streamed_depth; ++level) {
        starts[level] = start + compute_time_[level];
        if (level + config_.prefetch >= streamed_levels_)
            request_lines(requests, level + config_.prefetch, starts[level]);
    }
    Tick now = start + compute_time_[streamed_depth];
    if (const Tick arrival_time = stream_->finish(burst, now); arrival_time > now)
        now = clock_.edge(arrival_time);

    for (unsigned level = streamed_depth; level < depth; ++level) {
        request_lines(requests, level + config_.prefetch, now);
        while (requests.oldest_line < lines_issued_ && get_line_buffer(requests.oldest_line).level <= level)
            wait_for_oldest_line(requests);
        starts[level] = starts[level] > now ? clock_.edge(starts[level]) : now;
        now = starts[level] + compute_time_[level + 1] - compute_time_[level];
    }
    return requests.issue_time > now ? clock_.edge(requests.issue_time) : now;
}

void BitPlaneFetchUnit::request_lines(BatchRequests& requests, unsigned last_level, Tick now) {
    requests.issue_time = std::max(requests.issue_time, now);
    for (; requests.requested_levels <= std::min(last_level, layout_.get_bits() - 1);
         ++requests.requested_levels) {
        requests.arrival[requests.requested_levels] = 0;
        const Address end = requests.batch_address + layout_.count_bytes(requests.requested_levels + 1);
        for (; requests.next_line < end; requests.next_line += config_.line) {
            if (lines_issued_ - requests.oldest_line == line_buffers_.size()) wait_for_oldest_line(requests);
            LineBuffer& buffer = get_line_buffer(lines_issued_++);
            requests.issue_time = memory.finish(buffer.read, requests.issue_time);
            std::byte* data = &line_data_[(&buffer - line_buffers_.data()) * config_.line];
            buffer = {memory.start(tlm::TLM_READ_COMMAND, requests.next_line, data, config_.line,
                                   requests.issue_time),
                      requests.requested_levels};
            fetched_bytes += config_.line;
        }
    }
}

void BitPlaneFetchUnit::wait_for_oldest_line(BatchRequests& requests) {
    LineBuffer& oldest = get_line_buffer(requests.oldest_line++);
    oldest.read = {nullptr, memory.finish(oldest.read, 0)};
    requests.arrival[oldest.level] = std::max(requests.arrival[oldest.level], oldest.read.finish_time);
}

Tick BitPlaneFetchUnit::flush_requests(Tick now) {
    for (unsigned depth = 0; depth <= streamed_levels_; ++depth) {
        const uint64_t batch_count = std::exchange(batch_count_by_depth_[depth], 0);
        if (batch_count == 0 || layout_.count_bytes(depth) == 0) continue;
        stream_->bulk(tlm::TLM_READ_COMMAND, stream_address_, layout_.count_bytes(depth), batch_count);
        fetched_bytes += batch_count * layout_.count_bytes(depth);
    }
    if (streamed_levels_ == layout_.get_bits()) return now;
    if (replayed_line_count_ > 0)
        memory.report_row_hit_reads(region_.planes, config_.line, replayed_line_count_);
    fetched_bytes += std::exchange(replayed_line_count_, 0) * config_.line;
    window_ = {};
    for (LineBuffer& buffer : line_buffers_) now = memory.finish(std::exchange(buffer.read, {}), now);
    return clock_.edge(now);
}

}  // namespace nearsim
