// Memory traffic and timing of one index builder pass.
#include <deque>

#include "nearsim/modules/knn/index/index_builder.h"

namespace nearsim {

/// Processes one burst per step, with up to `bursts_in_flight` bursts outstanding per stream.
void IndexBuilder::run_pass(uint64_t record_count, const Stream& input,
                            std::initializer_list<Stream> outputs) {
    passes_probe_.set(now_, ++pass_count_);
    processed_records += record_count;
    uint64_t max_stream_bytes = input.bytes;
    for (const Stream& output : outputs) max_stream_bytes = std::max(max_stream_bytes, output.bytes);
    const uint64_t step_count = std::max<uint64_t>(1, ceil_div(max_stream_bytes, burst_bytes));
    const auto get_step_boundary = [&](uint64_t total, uint64_t step) {
        return static_cast<uint64_t>(uint128{total} * step / step_count);
    };

    std::deque<Initiator::PendingTransaction> reads, writes;
    const auto issue_requests = [&](tlm::tlm_command command, const Stream& stream, uint64_t step,
                                    std::deque<Initiator::PendingTransaction>& pending) {
        const auto get_byte_boundary = [&](uint64_t step_index) {
            return std::min(round_up(get_step_boundary(stream.bytes, step_index), bucket_bytes),
                            stream.bytes);
        };
        const uint64_t chunk_bytes = stream.scattered ? bucket_bytes : 2 * burst_bytes;
        const uint64_t line_count = ceil_div(stream.bytes, bucket_bytes);
        for (uint64_t offset = get_byte_boundary(step); offset < get_byte_boundary(step + 1);
             offset += chunk_bytes) {
            const uint64_t length = std::min(chunk_bytes, get_byte_boundary(step + 1) - offset);
            const uint64_t line = offset / bucket_bytes;
            const uint64_t target_offset =
                stream.scattered
                    ? (line % bucket_count * line_count / bucket_count + line / bucket_count) * bucket_bytes
                    : offset;
            std::byte* data = stream.data != nullptr             ? stream.data + offset
                              : command == tlm::TLM_READ_COMMAND ? sink_.data()
                                                                 : zeros_.data();
            pending.push_back(memory.start(command, stream.address + target_offset, data, length, now_));
            moved_bytes += length;
        }
    };
    const auto wait_for_pending = [&](std::deque<Initiator::PendingTransaction>& pending,
                                      size_t max_pending) {
        for (; pending.size() > max_pending; pending.pop_front())
            now_ = clock().edge(memory.finish(pending.front(), now_));
    };

    const uint64_t cycles = ceil_div(record_count, config_.width);
    for (uint64_t step = 0, requested = 0; step < step_count; ++step) {
        for (; requested < std::min(step_count, step + bursts_in_flight); ++requested)
            issue_requests(tlm::TLM_READ_COMMAND, input, requested, reads);
        wait_for_pending(reads, requested - step - 1);
        now_ = work(now_, get_step_boundary(cycles, step + 1) - get_step_boundary(cycles, step));
        for (const Stream& output : outputs) issue_requests(tlm::TLM_WRITE_COMMAND, output, step, writes);
        wait_for_pending(writes, bursts_in_flight * outputs.size());
    }
    wait_for_pending(writes, 0);
}

}  // namespace nearsim
