#include "nearsim/testbench/hdc/model_options.h"

#include <algorithm>

#include "nearsim/modules/hdc/links.h"

namespace nearsim {

void ModelFiles::Imports::declare(Parameters& parameters) {
    for (auto& [memory, file] : files) parameters.path(memory, file, "$readmemh file for this memory");
}

ModelFiles::ModelFiles(const std::vector<std::string>& memories) {
    for (const std::string& memory : memories) imports.files[memory];
}

void ModelFiles::declare(Parameters& parameters) {
    parameters.path("load", load, "Saved model.json to load; skips training and overrides the model sizes");
    parameters.flag("save", save, "Write model.json, and model.bin for a driver");
    parameters.flag("export", export_memories, "Write each model memory to NAME.hex, for $readmemh");
    parameters.section("import", imports, "Files that replace the contents of model memories");
}

void BitErrors::declare(Parameters& parameters) {
    parameters.number("rate", rate, {0, 1}, "", "Probability that a bit is flipped after training");
    parameters.add_string_list("memories", memories, "Model memories to inject errors into; all if empty");
}

Sizes BitErrors::inject_errors(MemoryImages& model, uint64_t seed, const Node& section) const {
    constexpr uint64_t first_stream = 0xb17e0;
    std::vector<std::string> known_names;
    for (const auto& [name, image] : model) known_names.push_back(name);
    for (const std::string& name : memories) {
        if (!model.contains(name))
            section.nearest("memories").fail(format_unknown_name("model memory", name, known_names));
    }
    Sizes flipped_bits;
    for (auto& [name, image] : model) {
        if (rate == 0 || (!memories.empty() && !std::ranges::contains(memories, name))) continue;
        Random random(seed, first_stream + get_model_memory_index(name));
        flipped_bits[name] = image.inject_errors(rate, random);
    }
    return flipped_bits;
}

void declare_training_engine(Parameters& parameters, TrainingEngine& trainer) {
    parameters.choice(
        "engine", trainer, {"accelerator", "host"},
        "Where training runs; host gives the same model and omits the training circuits and memories from "
        "the hardware");
}

}  // namespace nearsim
