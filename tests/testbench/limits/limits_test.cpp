#include <fmt/format.h>

#include "io/inputs.h"
#include "support/command.h"

namespace nearsim::test {
namespace {

// ASan reserves terabytes of address space, and is several times slower.
#ifdef __SANITIZE_ADDRESS__
constexpr const char* ulimit_script = "ulimit -t 60; exec \"$@\"";
#else
constexpr const char* ulimit_script = "ulimit -t 5; ulimit -v 400000; exec \"$@\"";
#endif

std::string repeat_text(std::string_view text, size_t count) {
    std::string repeated;
    for (repeated = text; repeated.size() < text.size() * count;) repeated += repeated;
    return repeated.substr(0, text.size() * count);
}

class Limits : public DatasetReaderTest {
protected:
    ProcessResult run_with_ulimits(const StringList& arguments) const {
        return run_program(
            StringList{"env", "OMP_NUM_THREADS=1", "sh", "-c", ulimit_script, "sh", NEARSIM_COMMAND} +
            arguments);
    }
    void expect_rejected(const std::string& scenario, const char* message) const {
        const ProcessResult result = run_with_ulimits({"check", scratch.write("s.yaml", scenario)});
        EXPECT_EQ(result.status, 2) << scenario.substr(0, 100);
        EXPECT_THAT(result.err, testing::HasSubstr(message));
    }
    void expect_file_rejected(const std::string& name, const std::string& content,
                              const char* message) const {
        scratch.write(name, content);
        expect_rejected("data: {reference: {path: " + name + "}}", message);
    }
};

TEST_F(Limits, RejectsOversizedScenarioFiles) {
    expect_rejected("# " + std::string(1 << 20, 'x'), "file size exceeds the limit of 1 MiB");
    expect_rejected("extends: /dev/zero", "file size exceeds the limit of 1 MiB");
    expect_rejected("k: " + std::string(100'000, '['), "nested deeper than 32");
    expect_rejected(repeat_text("- ", 100'000), "nested deeper than 32");
    expect_rejected("k: [" + repeat_text("1,", 400'000) + "]", "more than 100000 values");
    std::string exponential_aliases = "a0: &a0 [x, x]\n", nested_aliases = "a0: &a0 x\n", keys;
    for (int i = 1; i < 60; ++i) {
        exponential_aliases += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i, i - 1);
        nested_aliases += fmt::format("a{0}: &a{0} [*a{1}]\n", i, i - 1);
    }
    expect_rejected(exponential_aliases, "after alias expansion");
    expect_rejected(nested_aliases, "nested deeper than 32");
    expect_rejected("a: &a " + std::string(100'000, 'x') + "\nb: [" + repeat_text("*a,", 90'000) + "]",
                    "16 MiB");
    for (int i = 0; i < 5000; ++i) keys += fmt::format("k{}: 1\n", i);
    expect_rejected(keys, "more than 4096 keys");
    scratch.write("other.yaml", "extends: s.yaml");
    expect_rejected("extends: other.yaml", "forms a cycle");
    scratch.write("own.yaml", "extends: own.yaml");
    expect_rejected("technology: own.yaml", "forms a cycle");
}

TEST_F(Limits, RejectsOversizedHeaderDeclarations) {
    const std::string points = "FIELDS x y z\nPOINTS 1000000000\nDATA ";
    const std::string vertices = " 1.0\nelement vertex 1000000000\nproperty float x\nend_header\n1\n";
    expect_file_rejected("a.ply", "ply\nformat ascii" + vertices, "declares 1000000000");
    expect_file_rejected("b.ply", "ply\nformat binary_little_endian" + vertices, "declares 1000000000");
    expect_file_rejected("c.ply", "ply\nformat ascii 1.0\n" + repeat_text("element a 0\n", 70'000),
                         "limit of 65536");
    expect_file_rejected("a.pcd", points + "ascii\n1 2 3\n", "declares 1000000000");
    expect_file_rejected("b.pcd", points + "binary\n1234", "declares 1000000000");
    expect_file_rejected("c.pcd", "FIELDS " + repeat_text("a ", 70'000), "limit of 65536");
    expect_file_rejected("a.npy", make_npy_file("<f8", "(1000000000, 3)", "1234"), "declares 1000000000");
    expect_file_rejected("a.idx", make_idx_header(0x08, {1e9, 28, 28}), "declares 1000000000");
    expect_file_rejected("a.fvecs", to_binary<int32_t>({1e9, 0}), "exceeds the limit of 16384");
}

TEST_F(Limits, RejectsOversizedDataFiles) {
    expect_file_rejected("a.csv.gz", repeat_text(compress_gzip(std::string(1 << 22, '0')), 2500),
                         "ratio exceeds the limit of 200");
    expect_file_rejected("a.pcd",
                         "FIELDS x y z\nPOINTS 300000000\nDATA binary_compressed\n" +
                             to_binary<uint32_t>({3000, 3.6e9}) + repeat_text("\xe0\xff\x01", 1000),
                         "do not fit");
    for (const char* cell : {"1,", "1 "})
        expect_file_rejected("a.csv", repeat_text(cell, 1'000'000), "limit of 65536 columns");
    std::filesystem::resize_file(scratch.write("holes.bin", ""), uint64_t{5} << 30);
    expect_rejected("data: {reference: {path: holes.bin}}", "file size exceeds the limit of 4 GiB");
    scratch.write("model.json", std::string(1 << 22, '['));
    expect_rejected("pipeline: hdc\nmodel: {load: model.json}", "not a nearsim model file");
}

TEST_F(Limits, RejectsOversizedGeneratorsAndHardware) {
    const auto points = [](double count, int dimensions) {
        return fmt::format(
            "data: {{reference: {{generate: {{kind: uniform, points: {}, dimensions: {}}}}}}}\n", count,
            dimensions);
    };
    expect_rejected(points(2e9, 3), "s.yaml:1: 'points' * 'dimensions' must be <= 2^30");
    expect_rejected(points(10, 16384) + "hardware: {array: {lanes: 65536}}", "the engine is too large");
    expect_rejected(points(2000, 1) + "k: 2000\nhardware: {array: {columns: 1024}}",
                    "the engine is too large");
    expect_rejected(points(70'000, 1) + "k: 60000", "k=60000 is too large");
    expect_rejected("pipeline: memory\ndata: {trace: {generate: {requests: 1e9}}}", "from 1 to 100000000");
    scratch.write("wide.csv", repeat_text(repeat_text("0.5,", 2000) + "a\n", 2));
    const std::string wide = "pipeline: hdc\ndata: {train: {path: wide.csv}, test: {path: wide.csv}}\n";
    expect_rejected(wide + "model: {dimensions: 1000000}", "model.dimensions=1000000 is too large");
    scratch.write("wide.csv", "1,a\n1e39,b\n");
    expect_rejected(wide, "sample 1 has the value 1e+39, which is out of range [-1e30, 1e30]");
    std::string blocks;
    for (int i = 0; i < 600; ++i) blocks += fmt::format("b{}: {{type: topk}}, ", i);
    expect_rejected("system: {blocks: {" + blocks + "}}", "more than 512 blocks");
}

TEST_F(Limits, RejectsOversizedSweeps) {
    expect_rejected("sweep: {grid: {k: {from: 1, to: 1000, step: 1}}, seeds: 1000}", "has 1000000 runs");
    expect_rejected("sweep: {grid: {k: {from: 1, to: 1e15, step: 1}}}", "more than 100000 values");
    std::string axes;
    for (int i = 0; i < 4000; ++i) axes += fmt::format("a{}: {{from: 1, to: 9999, step: 1}}, ", i);
    expect_rejected("sweep: {random: {keys: {" + axes + "}}}", "limit of 100000 values");
}

TEST_F(Limits, LargeMemoryAllocatesOnlyWrittenData) {
    const auto scenario = scratch.write(
        "s.yaml",
        "pipeline: memory\ndata: {trace: {generate: {requests: 2000, span: 16 GiB, write_share: 1}}}\n"
        "hardware: {memory: {preset: ddr4_2400, channels: 2}}");
    const ProcessResult result = run_with_ulimits({"run", scenario, "--out", scratch / "out"});
    EXPECT_EQ(result.status, 0) << result.err;
}

}  // namespace
}  // namespace nearsim::test
