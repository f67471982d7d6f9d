#include <fmt/format.h>

#include "nearsim/cosim/adapter.h"
#include "nearsim/cosim/adapters/bdu_array_ports.h"
#include "nearsim/cosim/adapters/knn_streams.h"

namespace nearsim {
namespace {

/// The TLM block fetches the bit planes and schedules the levels; the RTL implements the lanes and the drain.
class RtlBduArray : public BduArray, public Twin, ArrayPorts {
public:
    RtlBduArray(const sc_core::sc_module_name& name, const Config& config, const Context& context,
                const RtlOptions& options)
        : BduArray(name, config, context),
          stop_latency_(config.stop_latency),
          lane_interface_(make_lane_interface(config)),
          rtl_(*this, make_array_interface(config), options, &lane_interface_),
          running_(size_t{shape_.columns} * shape_.lanes),
          is_candidate_(running_.size()),
          sums_(running_.size()),
          stops_(running_.size()),
          coordinates_(size_t{shape_.dimensions} * shape_.lanes) {
        force_traced_batches_ = true;
        rtl_.describe_mismatch = [this, options](const Stream* stream, size_t element) {
            return describe_mismatch(stream, element, options);
        };
    }
    Transactor& get_transactor() override { return rtl_; }

private:
    void load_queries(std::span<const uint32_t> queries) override {
        queries_.assign(queries.begin(), queries.end());
        Beat& beat = rtl_.send_setup_beat(query, now_);
        for (size_t c = 0; c < columns_.size(); ++c)
            QueryStream::fill_beat(beat, shape_, c, get_column_query(c), columns_[c]->cap);
        ++scan_count_;
    }

    Tick run_batch_traced(size_t batch, unsigned depth, BitPlaneFetchUnit::LevelStarts& starts) override {
        const Tick end = BduArray::run_batch_traced(batch, depth, starts);
        load_batch_coordinates(batch);
        Tick response_time = 0, expected_time = 0;
        for (level_index_ = 0; level_index_ < depth; ++level_index_) {
            const uint64_t planes =
                layout_.count_planes(level_index_ + 1) - layout_.count_planes(level_index_);
            if (planes == 0) continue;
            const Tick begin = std::max(starts[level_index_], response_time);
            send_planes(begin, planes);
            expect_level(begin + clock().ticks(planes));
            in_level_ = true;
            response_time = rtl_.await(level);
            in_level_ = false;
            expected_time = starts[level_index_] + clock().ticks(planes);
        }
        earliest_drain_time_ = response_time + clock().ticks(stop_latency_);
        return end + add_rtl_stall(expected_time, response_time);
    }

    void drain_lanes(std::span<const CandidateLink::Candidate> candidates, uint64_t cycles) override {
        if (cycles == 0) return;
        // The RTL outputs the memory position of a point. Mapping a reordered position to its original row is
        // done by the fetch unit, so the expected index is the position.
        std::vector<CandidateLink::Candidate> by_position(candidates.begin(), candidates.end());
        auto flat_lane = is_candidate_.begin();
        for (CandidateLink::Candidate& candidate : by_position) {
            flat_lane = std::find(flat_lane, is_candidate_.end(), 1);
            const size_t lane = (flat_lane++ - is_candidate_.begin()) % shape_.lanes;
            candidate.entry = {candidate.entry.get_distance(),
                               static_cast<uint32_t>(get_batch_base_index() + lane),
                               candidate.entry.is_valid()};
        }
        CandidateStream::enqueue_beats(rtl_, offer, by_position, now_, cycles, clock(), earliest_drain_time_);
        // An overlapped drain is checked while the next batch runs.
        if (!design_.overlap_drain) add_rtl_stall(now_ + clock().ticks(cycles - 1), rtl_.await(offer));
    }

    /// Advances now_ by max(actual_time - expected_time, 0) and returns that delay.
    Tick add_rtl_stall(Tick expected_time, Tick actual_time) {
        const uint64_t delay_cycles =
            actual_time > expected_time ? clock().cycles(actual_time - expected_time) : 0;
        advance_cycles(delay_cycles, stalled, rtl_stall_cycles_);
        return clock().ticks(delay_cycles);
    }

    void load_batch_coordinates(size_t batch) {
        batch_index_ = batch;
        const size_t lanes = references_.count_occupied_lanes(batch);
        std::ranges::fill(is_candidate_, 0);
        std::ranges::fill(running_, 0);
        for (size_t c = 0; c < columns_.size(); ++c) std::fill_n(&running_[c * shape_.lanes], lanes, 1);
        for (size_t d = 0; d < shape_.dimensions; ++d) {
            for (size_t lane = 0; lane < lanes; ++lane)
                coordinates_[d * shape_.lanes + lane] = references_.get_coordinate(batch, d, lane);
        }
    }
    const uint32_t* get_lane_coordinates(size_t d) const { return &coordinates_[d * shape_.lanes]; }
    uint64_t get_batch_base_index() const { return get_first_index() + batch_index_ * shape_.lanes; }

    void send_planes(Tick time, uint64_t planes) {
        const unsigned position = shape_.bits - 1 - level_index_;
        const size_t lanes = references_.count_occupied_lanes(batch_index_);
        for (size_t d = 0, sent_count = 0; d < shape_.dimensions; ++d) {
            const unsigned width = std::min(layout_.get_width(d), shape_.bits);
            if (width <= position) continue;
            Beat& beat = rtl_.send(plane, time + clock().ticks(sent_count));
            beat.set(first, sent_count == 0 && layout_.count_planes(level_index_) == 0)
                .set(start, sent_count == 0);
            beat.set(last, ++sent_count == planes)
                .set(fresh, width == position + 1)
                .set(dimension, d)
                .set(shift, position);
            beat.set(base, get_batch_base_index());
            for (size_t c = 0; c < columns_.size(); ++c)
                beat.set(limit, c, saturate_to_width(columns_[c]->kth_distance, shape_.get_distance_bits()));
            for (size_t first_lane = 0; first_lane < lanes; first_lane += 64) {
                const auto count = static_cast<unsigned>(std::min<size_t>(64, lanes - first_lane));
                uint64_t word = 0;
                for (size_t i = first_lane + count; i-- > first_lane;)
                    word = 2 * word + (get_lane_coordinates(d)[i] >> position & 1);
                put_bits(beat.data, beat.stream->fields[bits].offset + first_lane, count, word);
                put_bits(beat.data, beat.stream->fields[occupied].offset + first_lane, count,
                         make_low_mask(count));
            }
        }
    }

    void expect_level(Tick time) {
        const size_t lanes = shape_.lanes;
        std::ranges::fill(sums_, 0);
        for (size_t c = 0; c < columns_.size(); ++c) {
            const ScanLevels::Level bound = columns_[c]->scan->get_levels()[level_index_];
            const uint128 stop_threshold = get_level_threshold(c),
                          candidate_threshold = columns_[c]->kth_distance >> bound.scale;
            uint128* const sums = &sums_[c * lanes];
            for (size_t d = 0; d < shape_.dimensions; ++d) {
                for (size_t lane = 0; lane < lanes; ++lane) {
                    const uint64_t gap = bound.compute_gap(d, get_lane_coordinates(d)[lane]),
                                   square = gap * gap;
                    sums[lane] += square;
                }
            }
            for (size_t lane = 0, flat_lane = c * lanes; lane < lanes; ++lane, ++flat_lane) {
                stops_[flat_lane] = sums[lane] > stop_threshold ? 1 : 0;
                if (running_[flat_lane] != 0)
                    is_candidate_[flat_lane] = sums[lane] <= candidate_threshold ? 1 : 0;
            }
        }
        rtl_.expect(level, time)
            .set_enabled_elements(value, sums_, running_)
            .set_enabled_elements(stop, stops_, running_);
        std::ranges::transform(
            running_, stops_, running_.begin(),
            [](uint8_t is_running, uint128 is_stopped) { return is_running & ~is_stopped; });
    }

    /// Returns the stop threshold of a column, scaled to the current level.
    uint128 get_level_threshold(size_t c) const {
        const Column& column = *columns_[c];
        return saturate_to_width(std::min(column.cap, column.kth_distance), shape_.get_distance_bits()) >>
               column.scan->get_levels()[level_index_].scale;
    }

    std::span<const uint32_t> get_column_query(size_t column) const {
        return std::span(queries_).subspan(column * shape_.dimensions, shape_.dimensions);
    }

    Transactor::MismatchContext describe_mismatch(const Stream* stream, size_t flat_lane,
                                                  const RtlOptions& options) const {
        if (scan_count_ == 0) return {};
        const std::string scan_description = fmt::format("scan {}, batch {}", scan_count_ - 1, batch_index_);
        if (stream == nullptr || stream->name == "offer") return {scan_description};
        const size_t column = flat_lane / shape_.lanes, lane = flat_lane % shape_.lanes;
        const bool replaces_lane = options.replaces == RtlOptions::Replaces::bdu;
        Transactor::MismatchContext mismatch_context{
            fmt::format("{}, column {}, lane {}", scan_description, column, lane)};
        if (replaces_lane || !options.user.is_given())
            mismatch_context.scope = fmt::format("dut.column[{}].lanes.lane[{}].bdu{}", column, lane,
                                                 replaces_lane ? ".mapped.dut" : "");
        if (!in_level_ || column >= columns_.size() || lane >= references_.count_occupied_lanes(batch_index_))
            return mismatch_context;
        std::vector<uint32_t> point(std::min(shape_.dimensions, 16U));
        for (size_t d = 0; d < point.size(); ++d) point[d] = get_lane_coordinates(d)[lane];
        mismatch_context.text += fmt::format(
            ", level {} of {}, threshold {}\n  query ({}), reference {} ({})", level_index_ + 1, shape_.bits,
            get_level_threshold(column), fmt::join(get_column_query(column).first(point.size()), ", "),
            get_batch_base_index() + lane, fmt::join(point, ", "));
        return mismatch_context;
    }

    const KnnShape& shape_ = design_.shape;
    uint64_t stop_latency_;
    Tick earliest_drain_time_ = 0;  ///< the TopK or a pending drain may delay the drain further
    Interface lane_interface_;
    Transactor rtl_;
    std::vector<uint8_t> running_, is_candidate_;  ///< indexed by flat_lane = column * lanes + lane
    std::vector<uint128> sums_, stops_;            ///< indexed by column and lane, for the current level
    std::vector<uint32_t> coordinates_;            ///< current batch, indexed by dimension and lane
    std::vector<uint32_t> queries_;
    uint64_t scan_count_ = 0;
    size_t batch_index_ = 0;
    unsigned level_index_ = 0;
    bool in_level_ = false;
    RtlStallCounter rtl_stall_cycles_{*this};
};

const auto bdu_array_adapter = register_cosim_adapter<RtlBduArray>("bdu_array");

}  // namespace
}  // namespace nearsim
