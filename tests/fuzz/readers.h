#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cmath>

#include "io/examples.h"
#include "nearsim/core/error.h"
#include "nearsim/core/quantity.h"
#include "nearsim/core/yaml.h"
#include "nearsim/io/model_file.h"
#include "nearsim/io/read.h"
#include "nearsim/io/readmemh.h"
#include "nearsim/io/trace.h"
#include "support/files.h"

namespace nearsim::test {

inline std::vector<ExampleFile> make_fuzz_examples() {
    std::vector<ExampleFile> examples = make_all_examples();
    const std::string compressed(
        "\x1f\x8b\x08\0\0\0\0\0\0\x03\x01\x04\0\xfb\xff"
        "1,2\n\x33\x42\x21\x55\x04\0\0\0",
        27);
    examples.insert(
        examples.end(),
        {{"packed.csv.gz", compressed},
         {"german.csv", "sep=;\r\nRun 3;;\r\n;a;b;class\r\n0;1,5;2e3;\"x\r\n;y\"\r\n\r\n1;-4;5,25;z\r\n"},
         {"spaces.txt", "# a b c\n 1.5\t2  3.\n% note\n+4 5 6\n"},
         {"r.txt", "3D scan\n\"a\" \"b\"\n\"1\" 1.5 2\n#NV 1\n\"2\" 3 4\n"},
         {"count.pts", "//x,y,z\n2\n0,1,2\n#1,2,3\n3,4,5\n"},
         {"a.labels", "kind\n\"a, b\"\n7\n"},
         {"a.trace", "# start\n0x1F00 READ 0\r\n2a40 P_MEM_WR 120 # note\n"},
         {"a.hex", "// words\n@2 3_A5 /* a\n b */ 1\n@0 F 0\n"},
         {"a.yaml",
          "a: &x {k: 010, 'b': [1e6, \"64 KiB\"]}\nc:\n  <<: *x\n  d: |\n    text\n  e:\n    - ~\n    - "
          "0x4_0\n"},
         {"a.json", R"({"format": "nearsim-model", "version": 1, "pipeline": "hdc", "classes": ["a"],
            "sizes": {"n": 2}, "lists": {"low": [0.5]}, "memories": {"ids": {"words": 2, "width": 7, "bytes": "a53f"}}})"}});
    return examples;
}

/// Passes bytes to the reader for an example's format. The reader must throw an InputError that names the
/// file or return a consistent result; any other outcome throws.
class ReaderHarness {
public:
    /// Maximum input size; must fit in the pipe buffer.
    static constexpr size_t max_bytes = 4096;

    ReaderHarness() : descriptor_(open("/dev/null", O_RDONLY)) {
        // Use a pipe: a regular file would be memory-mapped, and ASan does not detect reads beyond a mapping.
        for (const ExampleFile& example : examples)
            std::filesystem::create_symlink(fmt::format("/proc/self/fd/{}", descriptor_),
                                            scratch_ / example.name);
    }
    ReaderHarness(const ReaderHarness&) = delete;
    ~ReaderHarness() { close(descriptor_); }

    /// Returns whether the reader accepts `bytes`. The bits of `option_bits` select the ReadOptions.
    bool accepts(size_t example, uint8_t option_bits, std::string_view bytes) const {
        fill_pipe(bytes.substr(0, max_bytes));
        try {
            read_by_extension(scratch_ / examples[example].name, option_bits);
            return true;
        } catch (const InputError& error) {
            require(std::string_view(error.what()).starts_with((scratch_ / "").string()), error.what());
            return false;
        }
    }

    const std::vector<ExampleFile> examples = make_fuzz_examples();

private:
    static void require(bool condition, const std::string& message) {
        if (!condition) throw std::logic_error(message);
    }

    void fill_pipe(std::string_view bytes) const {
        int pipe_descriptors[2];
        require(pipe(pipe_descriptors) == 0 &&
                    write(pipe_descriptors[1], bytes.data(), bytes.size()) == std::ssize(bytes),
                "cannot create or write the pipe");
        dup2(pipe_descriptors[0], descriptor_);
        for (const int pipe_descriptor : pipe_descriptors) close(pipe_descriptor);
    }

    void read_by_extension(const std::filesystem::path& file, uint8_t option_bits) const {
        if (file.extension() == ".trace") return require(!read_trace(file).empty(), "the trace is empty");
        if (file.extension() == ".hex") return check_image(read_readmemh(file, 1, 9, 10));
        if (file.extension() == ".yaml") return check_yaml(load_yaml(file));
        if (file.extension() == ".json") {
            for (const auto& [name, image] : ModelFile::read(file, "hdc").memories) check_image(image);
            return;
        }
        ReadOptions options;
        options.labels = static_cast<Labels>(option_bits % 4 % 3);
        options.header = static_cast<Header>(option_bits / 4 % 4 % 3);
        if ((option_bits & 16) != 0) options.columns = {"0-1"};
        if ((option_bits & 32) != 0) options.label_column = "2";
        if ((option_bits & 64) != 0) options.limit = 3;
        if ((option_bits & 128) != 0) options.partition = {1, 2};
        if (file.extension() != ".labels") return check_dataset(read_dataset(file, options), options);
        if (options.labels == Labels::none) options.labels = Labels::text;
        options.label_file = file;
        check_dataset(read_dataset(two_row_file_, options), options);
    }

    static void check_dataset(const Dataset& data, const ReadOptions& options) {
        const Values values = data.to_doubles().values;
        require(values.size() == data.get_row_count() * data.get_column_count(),
                "value count != rows * columns");
        require(data.get_row_count() > 0 || options.partition.partition_count > 1,
                "the data set has no rows");
        require(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }),
                "a feature is NaN or Inf");
        require(data.labels.size() == (options.labels == Labels::text ? data.get_row_count() : 0),
                "unexpected label count");
        require(data.targets.size() == (options.labels == Labels::numbers ? data.get_row_count() : 0),
                "unexpected target count");
    }

    static void check_image(const MemoryImage& image) {
        require(image.bytes.size() == (image.get_bit_count() + 7) / 8,
                "memory image byte count != ceil(bits / 8)");
    }

    static void check_yaml(const Node& node) {
        require(node.keys.size() == (node.kind == Node::Kind::map ? node.items.size() : 0),
                "unexpected YAML key count");
        for (const Node& item : node.items) check_yaml(item);
        const auto bytes = parse_quantity(node.text, "B");
        if (bytes && *bytes == std::floor(*bytes) && std::abs(*bytes) < 0x1p53)
            require(parse_quantity(format_quantity(*bytes, "B"), "B") == bytes,
                    node.text + " does not round-trip");
    }

    ScratchDirectory scratch_;
    std::filesystem::path two_row_file_ = scratch_.write("two_rows.csv", "1,2,3\n4,5,6\n");
    int descriptor_;
};

}  // namespace nearsim::test
