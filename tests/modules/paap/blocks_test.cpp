#include <gtest/gtest.h>

#include "nearsim/algorithms/crossbar/images.h"
#include "nearsim/modules/paap/router.h"

namespace nearsim {
namespace {

/// Runs `program` against one block in isolation.
template <class Module>
class BlockFixture : public Block {
public:
    BlockFixture(const sc_core::sc_module_name& name, const typename Module::Config& config, Timing timing,
                 const std::function<void(BlockFixture&)>& program)
        : Block(name, {.timing = timing}), block("block", config, get_context()) {
        link.socket.bind(block.in.socket);
        sc_core::sc_spawn([this, program] { program(*this), finished = true; });
    }
    Bill inventory() const override { return {}; }

    /// Returns the latency in cycles.
    template <class Records>
    uint64_t write(Address address, const Records& data) {
        const Tick start = get_kernel_time();
        wait(get_delay_until(link.write(address, data, start)));
        return clock().cycles(get_kernel_time() - start);
    }
    template <class Record>
    Record read(Address address) {
        Record record{};
        link.read(address, std::span(&record, 1), get_kernel_time());
        return record;
    }

    Module block;
    Initiator link{*this, {"link", "", ""}};
    bool finished = false;
};

template <class Module>
void run_with_lt_and_at(const typename Module::Config& config,
                        const std::function<void(BlockFixture<Module>&)>& program) {
    const BlockFixture<Module> lt_fixture("lt", config, Timing::lt, program),
        at_fixture("at", config, Timing::at, program);
    sc_core::sc_start();
    EXPECT_TRUE(lt_fixture.finished && at_fixture.finished);
}

TEST(CrossbarBlock, MultipliesWithTheDocumentedLatency) {
    const Crossbar::Config config{{.rows = 3, .columns = 2, .tile_rows = 2}, {.sigma = 0}};
    run_with_lt_and_at<Crossbar>(config, [&](auto& fixture) {
        const std::vector<uint8_t> inputs{255, 2, 7};
        EXPECT_THROW(fixture.write(CrossbarLink::inputs, inputs), BusError) << "not programmed";
        Matrix<int16_t> weights(3, 2);
        weights.values = {255, -255, 10, 0, -3, 100};
        // Three rows of 8 pulses, each a write and a read of 12.9 ns together.
        EXPECT_EQ(fixture.write(CrossbarLink::weights, make_weight_image(config.design, weights).bytes),
                  3U * 8 * 7);
        fixture.write(CrossbarLink::readout, make_readout_image({{16, 16, 16, 16}, {-1, 1000}}).bytes);
        // 1 load cycle, 8 reads (1 latch cycle + 141 ns each), the last 8 conversions, and 2 outputs.
        EXPECT_EQ(fixture.write(CrossbarLink::inputs, inputs), 1U + 8 * (1 + 71) + 8 + 2);
        using Outputs = std::array<int32_t, 2>;
        EXPECT_EQ(fixture.template read<Outputs>(CrossbarLink::outputs),
                  (Outputs{255 * 255 + 20 - 21 - 1, -255 * 255 + 700 + 1000}));
        EXPECT_THROW(fixture.write(CrossbarLink::inputs, std::vector<uint8_t>(4)), BusError);
        EXPECT_THROW(fixture.write(CrossbarLink::outputs, inputs), BusError);

        std::map<std::string, uint64_t> counts;
        for (const Action* action : fixture.block.actions) counts[action->name] = action->count;
        EXPECT_EQ(counts["drive"], 8U * 3);
        EXPECT_EQ(counts["cell_read"], 8U * 3 * 16);
        EXPECT_EQ(counts["convert"], 8U * 2 * 8);
    });
}

TEST(MarginPredictorBlock, AcceptsMarginsAtOrAboveTheThreshold) {
    run_with_lt_and_at<MarginPredictor>({4}, [](auto& fixture) {
        using DecisionFields = std::array<uint32_t, 3>;
        const auto get_decision = [&](std::array<int32_t, 4> scores) {
            EXPECT_EQ(fixture.write(MarginLink::scores, scores), 5U);
            return fixture.template read<DecisionFields>(MarginLink::decision);
        };
        EXPECT_EQ(get_decision({1, 9, 9, 2}), (DecisionFields{1, 0, 1}));
        fixture.write(MarginLink::threshold, std::array{5U});
        EXPECT_EQ(get_decision({-9, -8, -7, -3}), (DecisionFields{3, 4, 0}));
        EXPECT_EQ(get_decision({-3, -8, -9, -8}), (DecisionFields{0, 5, 1}));
        EXPECT_EQ(get_decision({INT32_MIN, INT32_MIN, INT32_MAX, INT32_MIN}),
                  (DecisionFields{2, UINT32_MAX, 1}));
    });
}

TEST(HdcPredictorBlock, ComparesTheMajorityWithBothClasses) {
    run_with_lt_and_at<HdcPredictor>({3, {16, 2, 0.5}, {3, 2}}, [](auto& fixture) {
        using Bytes = std::vector<uint8_t>;
        using DecisionFields = std::array<int32_t, 2>;
        fixture.write(PredictorLink::ids, Bytes{0x0f, 0x33, 0x55});
        fixture.write(PredictorLink::levels, Bytes{0x00, 0xff});
        fixture.write(PredictorLink::classes, Bytes{0xe8, 0x16});
        fixture.write(PredictorLink::threshold, std::array{6});
        EXPECT_EQ(fixture.write(PredictorLink::sample, Bytes{0, 127, 5}), 3UL * 2 + HdcPredictor::latency);
        EXPECT_EQ(fixture.template read<DecisionFields>(PredictorLink::decision), (DecisionFields{7, 1}))
            << "the majority is 0x17";
        fixture.write(PredictorLink::sample, Bytes{128, 255, 200});
        EXPECT_EQ(fixture.template read<DecisionFields>(PredictorLink::decision), (DecisionFields{-7, 0}));
    });
}

}  // namespace
}  // namespace nearsim
