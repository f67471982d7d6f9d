// Times the HDC kernels without the simulator, for bench_hdc.py. Prints the training and test seconds.
// Usage: hdc_kernels MODEL.json PIPELINE EPOCHS TRAIN_IMAGES TRAIN_LABELS TEST_IMAGES
#include <fmt/format.h>

#include <chrono>

#include "nearsim/algorithms/distrihd/design.h"
#include "nearsim/algorithms/hdc/binary_classes.h"
#include "nearsim/algorithms/hdc/id_level_encoder.h"
#include "nearsim/io/model_file.h"
#include "nearsim/testbench/classify/class_labels.h"
#include "nearsim/testbench/hdc/samples.h"

namespace nearsim {
namespace {

template <class Work>
void print_elapsed_seconds(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    fmt::print("{} ", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

void time_distrihd(const ModelFile& file, const LabelledImages& training, std::span<const uint8_t> test) {
    const Sizes& size = file.sizes;
    const DistriDesign design{
        .features = {{size.at("height"), size.at("width"), size.at("channels")},
                     size.at("pool"),
                     size.at("field"),
                     size.at("stride"),
                     size.at("levels")},
        .thresholds = file.get_memory("thresholds").bytes,
        .tables = {size.at("patterns"), size.at("rows"), size.at("address_bits"), file.classes.size()},
        .count_rule = {}};
    DistriModel model;
    print_elapsed_seconds([&] { model = train_distrihd(design, training); });
    print_elapsed_seconds([&] { predict_distrihd(design, model, test); });
}

void time_hdc(const ModelFile& file, size_t epochs, const LabelledImages& training,
              std::span<const uint8_t> test) {
    const IdLevelEncoder encoder(file.get_memory("ids").to_bit_matrix(),
                                 file.get_memory("levels").to_bit_matrix());
    BinaryClasses classes(file.classes.size(), encoder.get_dimension_count());
    const Retraining rule{8, static_cast<int32_t>(encoder.get_dimension_count() * 12 / 1000)};
    print_elapsed_seconds(
        [&] { classes.train(encoder.encode(training.pixels), training.labels, epochs, rule); });
    print_elapsed_seconds([&] {
        const BitMatrix queries = encoder.encode(test);
        std::vector<int32_t> scores(file.classes.size());
        for (size_t row = 0; row < queries.rows(); ++row)
            count_matching_bits(classes.get_vectors(), queries.row(row), scores);
    });
}

}  // namespace
}  // namespace nearsim

int main(int argc, char* argv[]) {
    using namespace nearsim;
    if (argc != 7) return 2;
    const ModelFile file = ModelFile::read(argv[1], argv[2]);
    ReadOptions read_options;
    read_options.labels = Labels::text;
    read_options.label_file = argv[5];
    Dataset train = read_dataset(argv[4], read_options), test = read_dataset(argv[6]);
    const auto labels = ClassLabels(train.labels).get_class_indices(train.labels);
    const LevelScale scale = compute_level_scale(train, true);
    const unsigned levels = file.pipeline == "hdc" ? file.sizes.at("levels") : 256;
    const auto training = extract_levels(train, {}, scale, levels),
               testing = extract_levels(test, {}, scale, levels);
    if (file.pipeline == "hdc") {
        time_hdc(file, std::stoul(argv[3]), {training.values, labels}, testing.values);
    } else {
        time_distrihd(file, {training.values, labels}, testing.values);
    }
}

// The SystemC library references sc_main, so the link requires a definition.
extern "C" int sc_main(int /*argc*/, char** /*argv*/) { return 1; }
