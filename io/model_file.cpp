#include "nearsim/io/model_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "nearsim/core/error.h"
#include "nearsim/io/file.h"
#include "nearsim/io/text.h"

namespace nearsim {
namespace {

constexpr const char* model_format = "nearsim-model";
constexpr uint64_t model_version = 1;
constexpr size_t max_model_file_bytes = size_t{1} << 30;

/// Limits nesting depth and container count: a file of brackets would need 100 times its size in memory.
nlohmann::json parse_model(const ModelFile& model) {
    constexpr int max_depth = 3;
    constexpr size_t max_containers = 256;
    using Event = nlohmann::json::parse_event_t;
    size_t container_count = 0;
    const auto check_limits = [&](int depth, Event event, nlohmann::json& /*value*/) {
        container_count += event == Event::object_start || event == Event::array_start ? 1 : 0;
        if (depth > max_depth || container_count > max_containers) model.fail("not a nearsim model file");
        return true;
    };
    return nlohmann::json::parse(FileBytes(model.source_path, max_model_file_bytes).get_view(), check_limits);
}

/// Checks the JSON type, because nlohmann::json would silently convert a fraction or a negative number.
uint64_t read_unsigned(const nlohmann::json& parent, const std::string& key, const ModelFile& model) {
    if (!parent.at(key).is_number_unsigned()) {
        model.fail(fmt::format("{} must be a non-negative integer, not {}", format_excerpt(key),
                               format_excerpt(parent.at(key).dump())));
    }
    return parent.at(key);
}

MemoryImage memory_from_json(const nlohmann::json& stored, const ModelFile& model, const std::string& name) {
    // The name becomes a file name when the memory is exported.
    if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != name.npos)
        model.fail(format_excerpt(name) + " is not a valid memory name; allowed characters: a-z, 0-9, _");
    const uint64_t words = read_unsigned(stored, "words", model),
                   width = read_unsigned(stored, "width", model);
    const auto& hex = stored.at("bytes").get_ref<const std::string&>();
    if ((words | width) >> 31 != 0 || hex.size() != (words * width + 7) / 8 * 2) {
        model.fail(fmt::format("memory {} does not contain {} words of {} bits", format_excerpt(name), words,
                               width));
    }
    MemoryImage image(words, width);
    for (const char* digits = hex.data(); uint8_t& byte : image.bytes) {
        if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2)
            model.fail(fmt::format("memory {} is not hexadecimal", format_excerpt(name)));
        digits += 2;
    }
    return image;
}

}  // namespace

ModelFile ModelFile::read(const std::filesystem::path& file, const std::string& pipeline) {
    ModelFile model;
    model.source_path = file;
    try {
        const auto json = parse_model(model);
        if (!json.is_object() || json.value("format", "") != model_format)
            model.fail("not a nearsim model file");
        if (const uint64_t version = read_unsigned(json, "version", model); version != model_version) {
            model.fail(fmt::format("unsupported model version {}; expected {}", version, model_version));
        }
        json.at("pipeline").get_to(model.pipeline);
        if (model.pipeline != pipeline)
            model.fail(fmt::format("the model is for pipeline {}, not \"{}\"", format_excerpt(model.pipeline),
                                   pipeline));
        json.at("classes").get_to(model.classes);
        model.feature_names = json.value("feature_names", std::vector<std::string>{});
        for (const auto& size : json.at("sizes").items())
            model.sizes[size.key()] = read_unsigned(json.at("sizes"), size.key(), model);
        json.at("lists").get_to(model.lists);
        for (const auto& [name, stored] : json.at("memories").items())
            model.memories[name] = memory_from_json(stored, model, name);
    } catch (const nlohmann::json::exception& error) {
        const std::string_view cause = error.what();
        model.fail(
            fmt::format("malformed or truncated model file:{:.160}", cause.substr(cause.find(']') + 1)));
    }
    return model;
}

void ModelFile::write(const std::filesystem::path& file) const {
    nlohmann::ordered_json json{{"format", model_format}, {"version", model_version}, {"pipeline", pipeline},
                                {"classes", classes},     {"sizes", sizes},           {"lists", lists}};
    if (!feature_names.empty()) json["feature_names"] = feature_names;
    for (const auto& [name, image] : memories) {
        json["memories"][name] = {{"words", image.words},
                                  {"width", image.width},
                                  {"bytes", fmt::format("{:02x}", fmt::join(image.bytes, ""))}};
    }
    write_file(file, json.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

uint64_t ModelFile::get_size(const std::string& name, uint64_t min_value, uint64_t max_value) const {
    const auto found = sizes.find(name);
    if (found == sizes.end()) fail(fmt::format("size '{}' is missing", name));
    if (found->second < min_value || found->second > max_value)
        fail(fmt::format("size '{}'={} is out of range [{}, {}]", name, found->second, min_value, max_value));
    return found->second;
}

const std::vector<double>& ModelFile::get_list(const std::string& name, size_t length) const {
    const auto found = lists.find(name);
    if (found == lists.end() || found->second.size() != length)
        fail(fmt::format("list '{}' must have {} values", name, length));
    return found->second;
}

std::vector<float> ModelFile::get_floats(const std::string& name, size_t length) const {
    const std::vector<double>& values = get_list(name, length);
    if (!std::ranges::all_of(values, is_in_classifier_range))
        fail(fmt::format("list '{}' has a value outside [-1e30, 1e30]", name));
    return {values.begin(), values.end()};
}

const MemoryImage& ModelFile::get_memory(const std::string& name) const {
    const auto found = memories.find(name);
    if (found == memories.end()) fail(fmt::format("memory '{}' is missing", name));
    return found->second;
}

void ModelFile::fail(std::string_view message) const {
    throw InputError(fmt::format("{}: {}", source_path.string(), message));
}

}  // namespace nearsim
