#pragma once

#include <fmt/format.h>

#include "nearsim/algorithms/random.h"
#include "support/command.h"

namespace nearsim::test {

/// Small labelled images in a temporary directory: one random prototype per class plus noise, sorted by
/// class.
class SyntheticImages {
public:
    static constexpr size_t values_per_sample = 144;
    static constexpr size_t training_samples = 300;
    static constexpr size_t test_samples = 45;

    explicit SyntheticImages(const StringList& class_names = {"0", "1", "2"}) {
        Random random(7);
        const auto draw_pixel = [&] { return random.next_below(2) * random.next_below(256); };
        std::vector<uint64_t> prototypes(class_names.size() * values_per_sample);
        for (auto& value : prototypes) value = draw_pixel();
        for (const auto& [file, count] :
             {std::pair{"train.csv", training_samples}, {"test.csv", test_samples}}) {
            std::string text;
            for (size_t sample = 0; sample < count; ++sample) {
                const size_t label = sample * class_names.size() / count;
                for (size_t i = 0; i < values_per_sample; ++i)
                    text += fmt::format("{},", random.next_below(2) == 0
                                                   ? draw_pixel()
                                                   : prototypes[label * values_per_sample + i]);
                text += class_names[label] + "\n";
            }
            directory.write(file, text);
        }
        const char* data = "data: {train: {path: train.csv}, test: {path: test.csv}}\nverify: full\n";
        hdc = directory.write(
            "hdc.yaml",
            fmt::format("pipeline: hdc\n{}model: {{dimensions: 600}}\ntraining: {{epochs: 2, margin: 0.1}}",
                        data));
        distrihd = directory.write("distrihd.yaml",
                                   fmt::format("pipeline: distrihd\n{}model: {{pool: 2, field: 3, stride: 1, "
                                               "thresholds: [40, 140], address_bits: 4, patterns: 22}}",
                                               data));
    }

    ScratchDirectory directory;
    std::filesystem::path hdc, distrihd;
};

}  // namespace nearsim::test
