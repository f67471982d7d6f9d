#include <gmock/gmock.h>

#include "nearsim/algorithms/random.h"
#include "nearsim/modules/memory/dma.h"
#include "nearsim/modules/memory/ideal_memory.h"
#include "nearsim/modules/memory/interconnect.h"
#include "nearsim/modules/memory/sram.h"
#include "nearsim/system/block_spec.h"

namespace nearsim::test {
namespace {

using testing::ElementsAre;

/// An initiator with two sockets that runs `program` in a thread.
struct TestInitiator : Block {
    TestInitiator(const sc_core::sc_module_name& name, Timing timing,
                  const std::function<void(TestInitiator&)>& program)
        : Block(name, {.timing = timing}) {
        sc_core::sc_spawn([this, program] {
            program(*this);
            finished = true;
        });
    }
    Bill inventory() const override { return {}; }

    /// Starts the listed reads simultaneously and returns the latency of each in cycles.
    std::vector<uint64_t> measure_concurrent_reads(const std::vector<std::pair<Initiator*, Address>>& reads,
                                                   size_t bytes) {
        std::vector<std::byte> sink(bytes);
        std::vector<Initiator::PendingTransaction> pending;
        pending.reserve(reads.size());
        const Tick start = clock().edge(get_kernel_time()) + clock().ticks(100);
        for (const auto& [port, address] : reads)
            pending.push_back(port->start(tlm::TLM_READ_COMMAND, address, sink.data(), bytes, start));
        std::vector<uint64_t> latencies(reads.size());
        for (size_t i = 0; i < reads.size(); ++i)
            latencies[i] = clock().cycles(reads[i].first->finish(pending[i], start) - start);
        wait(get_delay_until(start + clock().ticks(100)));
        return latencies;
    }
    void run() const {
        sc_core::sc_start();
        EXPECT_TRUE(finished);
    }

    Initiator port_a{*this, {"a", memory_protocol, ""}};
    Initiator port_b{*this, {"b", memory_protocol, ""}};
    bool finished = false;
};

tlm::tlm_response_status send_transaction(Initiator& port, tlm::tlm_command command, Address address,
                                          std::vector<uint8_t>& data, std::vector<uint8_t> byte_enables = {},
                                          unsigned streaming_width = 0) {
    Payload payload;
    payload.set_command(command);
    payload.set_address(address);
    payload.set_data_ptr(data.data());
    payload.set_data_length(data.size());
    payload.set_streaming_width(streaming_width != 0 ? streaming_width : data.size());
    payload.set_byte_enable_ptr(byte_enables.empty() ? nullptr : byte_enables.data());
    payload.set_byte_enable_length(byte_enables.size());
    port.send_blocking(payload, get_kernel_time());
    return payload.get_response_status();
}

class MemoryPreset : public testing::TestWithParam<const char*> {};

TEST_P(MemoryPreset, ImplementsTheBaseProtocolBehindAnInterconnect) {
    constexpr Address base = 1 << 20;
    const auto block =
        BlockSpec::from_preset("memory", GetParam()).config->create("memory", {.timing = Timing::at});
    auto& memory = dynamic_cast<Memory&>(*block);
    Interconnect bus("bus", {.map = {{base, memory.size() + 64}}}, {});
    TestInitiator initiator("master", Timing::at, [&](TestInitiator& self) {
        std::vector<uint8_t> data{1, 2, 3, 4};
        self.port_a.write(base + 65534, data, 0);
        data = {5, 6, 7, 8};
        EXPECT_EQ(send_transaction(self.port_a, tlm::TLM_WRITE_COMMAND, base + 65534, data, {0xff, 0}),
                  tlm::TLM_OK_RESPONSE);
        self.port_a.read(base + 65534, data, get_kernel_time());
        EXPECT_THAT(data, ElementsAre(5, 2, 7, 4));

        std::vector<std::pair<Address, Address>> invalidated_ranges;
        self.port_a.on_invalidate = [&](Address first, Address last) {
            invalidated_ranges.emplace_back(first, last);
        };
        for (const bool dmi : {true, false}) {
            memory.allow_dmi(dmi);
            data.assign(4, 0);
            EXPECT_TRUE(self.port_a.peek(base + 65534, std::as_writable_bytes(std::span(data))));
            EXPECT_THAT(data, ElementsAre(5, 2, 7, 4));
        }
        EXPECT_THAT(invalidated_ranges, ElementsAre(std::pair(base, base + memory.size() - 1)));

        EXPECT_EQ(send_transaction(self.port_a, tlm::TLM_READ_COMMAND, base - 1, data),
                  tlm::TLM_ADDRESS_ERROR_RESPONSE);
        EXPECT_EQ(send_transaction(self.port_a, tlm::TLM_READ_COMMAND, base + memory.size() - 2, data),
                  tlm::TLM_ADDRESS_ERROR_RESPONSE);
        EXPECT_THROW(self.port_a.read(base + memory.size(), data, get_kernel_time()), BusError);
        EXPECT_THROW(self.port_a.read(0, data, get_kernel_time()), BusError);
        EXPECT_EQ(send_transaction(self.port_a, tlm::TLM_READ_COMMAND, base, data, {}, 2),
                  tlm::TLM_BURST_ERROR_RESPONSE);
        EXPECT_EQ(send_transaction(self.port_a, tlm::TLM_IGNORE_COMMAND, base, data), tlm::TLM_OK_RESPONSE);
    });
    initiator.port_a.socket.bind(bus.in.socket);
    bus.out[0].socket.bind(memory.in.socket);
    initiator.run();
}

INSTANTIATE_TEST_SUITE_P(Presets, MemoryPreset, testing::Values("ideal", "sram", "ddr4_2400", "mram"),
                         [](const auto& preset) { return std::string(preset.param); });

TEST(OnChipMemory, ReadOnlyMemoryRejectsWrites) {
    IdealMemory memory("memory", {.access = {.read_only = true}}, {});
    TestInitiator initiator("master", Timing::lt, [](TestInitiator& self) {
        std::vector<uint8_t> data{9};
        EXPECT_EQ(send_transaction(self.port_a, tlm::TLM_WRITE_COMMAND, 0, data),
                  tlm::TLM_COMMAND_ERROR_RESPONSE);
        EXPECT_EQ(send_transaction(self.port_a, tlm::TLM_READ_COMMAND, 0, data), tlm::TLM_OK_RESPONSE);
        EXPECT_EQ(data[0], 0);
    });
    initiator.port_a.socket.bind(memory.in.socket);
    initiator.run();
}

class MemoryTiming : public testing::TestWithParam<Timing> {};

TEST_P(MemoryTiming, SramRequestsWaitForBanksAndPorts) {
    Sram sram("sram", {.size = 4096, .banks = 4, .ports = 2, .width = 8, .latency = 2}, {});
    TestInitiator initiator("master", GetParam(), [&](TestInitiator& self) {
        EXPECT_THAT(self.measure_concurrent_reads({{&self.port_a, 0}, {&self.port_b, 8}}, 32),
                    ElementsAre(5, 5));
        EXPECT_THAT(self.measure_concurrent_reads({{&self.port_a, 0}, {&self.port_b, 32}}, 32),
                    ElementsAre(5, 6));
        EXPECT_EQ(sram.bank_conflict_cycles.count, 1);
        EXPECT_THAT(
            self.measure_concurrent_reads({{&self.port_a, 0}, {&self.port_b, 8}, {&self.port_a, 16}}, 32),
            ElementsAre(5, 5, 9));
        EXPECT_EQ(sram.port_wait_cycles.count, 4);
    });
    initiator.port_a.socket.bind(sram.in.socket);
    initiator.port_b.socket.bind(sram.in.socket);
    initiator.run();
}

TEST_P(MemoryTiming, DmaGathersRowsIntoTheScratchpad) {
    IdealMemory source("source", {}, {});
    Sram scratchpad("scratchpad", {.size = 4096}, {});
    Dma dma("dma", {.burst = 16, .outstanding = 3}, {.timing = GetParam()});
    TestInitiator initiator("master", GetParam(), [&](TestInitiator& self) {
        std::vector<uint8_t> data(2000);
        Random random(3);
        for (uint8_t& byte : data) byte = random.next_below(256);
        dma.source.poke(0, std::as_bytes(std::span(data)));
        const Tick end = self.port_a.write(0, std::array{DmaCopy{7, 100, 37, 20, 90}}, 0);
        std::vector<uint8_t> copied(size_t{37} * 20);
        dma.destination.peek(100, std::as_writable_bytes(std::span(copied)));
        for (size_t offset = 0; offset < copied.size(); ++offset)
            ASSERT_EQ(copied[offset], data[7 + offset / 37 * 90 + offset % 37]);
        EXPECT_GE(self.clock().cycles(end), copied.size() / 8);
    });
    initiator.port_a.socket.bind(dma.control.socket);
    dma.source.socket.bind(source.in.socket);
    dma.destination.socket.bind(scratchpad.in.socket);
    initiator.run();
}

INSTANTIATE_TEST_SUITE_P(LevelMode, MemoryTiming, testing::Values(Timing::lt, Timing::at),
                         [](const auto& level) { return level.param == Timing::lt ? "lt" : "at"; });

void expect_bus_order(Interconnect::Config config, const std::vector<uint64_t>& expected) {
    config.map = {{0, 4096}, {4096, 4096}};
    config.width = 8;
    Interconnect bus("bus", config, {});
    IdealMemory low("low", {}, {});
    IdealMemory high("high", {}, {});
    TestInitiator initiator("master", Timing::at, [&](TestInitiator& self) {
        EXPECT_EQ(self.measure_concurrent_reads({{&self.port_a, 0},
                                                 {&self.port_a, 0},
                                                 {&self.port_a, 0},
                                                 {&self.port_b, 4096},
                                                 {&self.port_b, 4096}},
                                                32),
                  expected);
        EXPECT_EQ(high.reads.count, 2);
    });
    initiator.port_a.socket.bind(bus.in.socket);
    initiator.port_b.socket.bind(bus.in.socket);
    bus.out[0].socket.bind(low.in.socket);
    bus.out[1].socket.bind(high.in.socket);
    initiator.run();
}

TEST(InterconnectOrder, RoundRobinAlternatesInitiators) { expect_bus_order({}, {4, 12, 20, 8, 16}); }

TEST(InterconnectOrder, FixedPriorityServesTheFirstInitiatorFirst) {
    expect_bus_order({.arbitration = Arbitration::fixed}, {4, 8, 12, 16, 20});
}

TEST(InterconnectOrder, FullQueueStallsRequests) {
    expect_bus_order({.latency = 7, .depth = 1}, {10, 30, 50, 20, 40});
}

}  // namespace
}  // namespace nearsim::test
