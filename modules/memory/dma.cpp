#include "nearsim/modules/memory/dma.h"

#include <deque>

#include "nearsim/core/registry.h"

namespace nearsim {
namespace {

const auto dma_type = register_block<Dma>("dma", "memory", "Copies from main memory into a scratchpad");

}  // namespace

void Dma::Config::declare(Parameters& parameters) {
    parameters.number("burst", burst, {1, 4096}, "B",
                      "Maximum request size; requests do not cross a multiple of this size");
    parameters.number("outstanding", outstanding, {1, 256}, "", "Maximum number of outstanding reads");
}

Dma::Dma(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Block(name, context),
      control(
          *this, {"control", dma_protocol, "Accepts copy descriptors"},
          {.step = [this](Payload& payload,
                          Tick start) { return execute_copy(get_records<DmaCopy>(payload, 1, 1)[0], start); },
           .needs_thread = true}),
      config_(config),
      buffer_(size_t{config.burst} * (config.outstanding + 1)) {}

Tick Dma::execute_copy(const DmaCopy& descriptor, Tick start) {
    struct Burst {
        Initiator::PendingTransaction read;
        std::byte* data;
        size_t length;
    };
    std::deque<Burst> pending_reads;
    Initiator::PendingTransaction pending_write;
    Address next_destination = descriptor.destination;
    const Tick begin = std::max(start, busy_until_);
    Tick now = begin;

    // The buffer has one extra slot for the burst that is being written.
    const auto write_oldest_burst = [&] {
        const Burst burst = pending_reads.front();
        pending_reads.pop_front();
        now = destination.finish(pending_write, clock().edge(source.finish(burst.read, now)));
        // Synchronise with the kernel periodically. Otherwise the copy would reserve the memories ahead of
        // time and block all other initiators until it ends.
        if (copied_bytes.count % buffer_.size() < burst.length) wait(get_delay_until(now));
        pending_write =
            destination.start(tlm::TLM_WRITE_COMMAND, next_destination, burst.data, burst.length, now);
        next_destination += burst.length;
        copied_bytes += burst.length;
        words += ceil_div(burst.length, 8);
    };
    for (uint64_t row = 0, issued = 0; row < descriptor.rows; ++row) {
        const Address row_start = descriptor.source + row * descriptor.source_stride;
        for (Address address = row_start; address < row_start + descriptor.row_bytes; ++issued) {
            if (pending_reads.size() == config_.outstanding) write_oldest_burst();
            const Address end =
                std::min(row_start + descriptor.row_bytes, round_up(address + 1, config_.burst));
            std::byte* data = &buffer_[issued % (config_.outstanding + 1) * config_.burst];
            pending_reads.push_back({source.start(tlm::TLM_READ_COMMAND, address, data, end - address, now),
                                     data, end - address});
            address = end;
            now += clock().period;
        }
    }
    while (!pending_reads.empty()) write_oldest_burst();
    busy_until_ = clock().edge(destination.finish(pending_write, now));
    busy += busy_until_ - begin;
    return busy_until_;
}

Bill Dma::inventory() const {
    return {{"sram", 1, static_cast<double>(buffer_.size())}, {"register_bit", 5 * 48}, {"adder", 3, 48}};
}

}  // namespace nearsim
