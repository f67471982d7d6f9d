#include "nearsim/system/shared_parameters.h"

#include <gmock/gmock.h>

#include "nearsim/core/block.h"
#include "nearsim/core/error.h"
#include "nearsim/core/yaml.h"
#include "nearsim/modules/knn/shape.h"

namespace nearsim::test {
namespace {

using DeclareFunction = std::function<void(Parameters&)>;

/// A config whose declarations a test supplies.
struct ScriptedConfig : BlockConfig {
    explicit ScriptedConfig(DeclareFunction function) : declare_function(std::move(function)) {}
    void declare(Parameters& parameters) override { declare_function(parameters); }
    std::unique_ptr<Block> create(const std::string& /*name*/, const Context& /*context*/) const override {
        return nullptr;
    }

    DeclareFunction declare_function;
};

class SharedParametersTest : public testing::Test {
protected:
    SharedParametersTest() {
        system.add({"array", "bdu_array"});
        system.blocks[0].read_with_type(parse_yaml("{bits: 16, lanes: 300}", {"scenario.yaml", 3, {}}));
    }

    /// Adds the block "custom", declared on line 7, and propagates the parameters into it.
    void propagate(const DeclareFunction& declare, const Sizes& workload_values = {}) {
        system.blocks.resize(1);
        BlockSpec& block = system.blocks.emplace_back("custom", "topk");
        block.config = std::make_shared<ScriptedConfig>(declare);
        block.location = {"scenario.yaml", 7, {}};
        SharedParameters shared(system, std::array<size_t, 2>{0, 1});
        shared.add_values(workload_values, "the workload");
        shared.import_into(block);
    }
    void expect_error(const DeclareFunction& declare, const std::string& message,
                      const Sizes& workload_values = {}) {
        EXPECT_THAT([&] { propagate(declare, workload_values); },
                    testing::ThrowsMessage<InputError>(testing::HasSubstr(message)));
    }

    SystemSpec system;
};

TEST_F(SharedParametersTest, ImportsComeFromBlocksAndFromTheWorkload) {
    unsigned bits = 0, k = 0, absent = 9;
    propagate(
        [&](Parameters& parameters) {
            parameters.derived("bits", bits);
            parameters.derived("k", k);
            parameters.import_optional("absent", absent);
        },
        {{"k", 5}});
    EXPECT_EQ(bits, 16);
    EXPECT_EQ(k, 5);
    EXPECT_EQ(absent, 9);
}

TEST_F(SharedParametersTest, ExportsOfOneNameMustAgree) {
    unsigned bits = 12;
    const auto declare = [&](Parameters& parameters) { parameters.export_value("bits", bits); };
    expect_error(declare,
                 "scenario.yaml:7: block 'custom' exports bits=12, but block 'array' exports bits=16");
    bits = 16;
    EXPECT_NO_THROW(propagate(declare));
    expect_error(declare, "block 'array' exports bits=16, but the workload sets bits=8", {{"bits", 8}});
}

TEST_F(SharedParametersTest, AKeyThatIsNotExportedCannotBeImported) {
    unsigned value = 0;
    expect_error(
        [&](Parameters& parameters) { parameters.derived("stop_latency", value); },
        "scenario.yaml:7: block 'custom' imports 'stop_latency', but neither the workload nor a block");
}

TEST_F(SharedParametersTest, TypesMustMatchAndValuesMustFit) {
    Drain drain{};
    unsigned integer = 0;
    uint8_t byte = 0;
    expect_error([&](Parameters& parameters) { parameters.derived("encoding", drain); },
                 "imports 'encoding' as an enum, but block 'array' exports it as an enum of another type");
    expect_error([&](Parameters& parameters) { parameters.export_value("encoding", integer); },
                 "exports 'encoding' as an integer, but block 'array' exports it as an enum");
    expect_error([&](Parameters& parameters) { parameters.derived("lanes", byte); },
                 "imports lanes=300 from block 'array', but its maximum is 255");
}

}  // namespace
}  // namespace nearsim::test
