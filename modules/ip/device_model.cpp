#include "nearsim/modules/ip/device_model.h"

#include <fmt/format.h>

#include <cstring>

#include "nearsim/core/error.h"
#include "nearsim/modules/firmware/classifier.h"
#include "nearsim/modules/hdc/links.h"

namespace nearsim {
namespace {

/// Appends the records to `packed`, padded to a multiple of 8 bytes, and returns their offset.
template <class Record>
uint64_t append_records(std::string& packed, const std::vector<Record>& record_list) {
    const uint64_t start = packed.size();
    packed.append(reinterpret_cast<const char*>(record_list.data()), record_list.size() * sizeof(Record));
    packed.resize(round_up(packed.size(), 8));
    return start;
}

template <size_t Length>
std::string read_padded_string(const char (&text)[Length]) {
    return {text, std::find(text, text + Length, 0)};
}

}  // namespace

std::string DeviceModel::serialize() const {
    nearsim_model header{};
    std::string packed(sizeof header, 0);

    std::vector<nearsim_model_memory> table;
    for (const auto& [name, image] : memories) {
        // A memory of indices into a single element has zero width.
        if (image.bytes.empty()) continue;
        table.push_back(
            {get_model_memory_index(name), append_records(packed, image.bytes), image.bytes.size()});
    }
    std::vector<nearsim_model_range> ranges;
    ranges.reserve(scale.low.size());
    for (size_t feature = 0; feature < scale.low.size(); ++feature)
        ranges.push_back({scale.low[feature], scale.high[feature]});
    std::vector<nearsim_model_size> size_records;
    for (const auto& [name, value] : sizes)
        name.copy(size_records.emplace_back(nearsim_model_size{{}, value}).name,
                  sizeof(nearsim_model_size::name) - 1);

    header.magic = NEARSIM_MODEL_MAGIC;
    header.version = NEARSIM_MODEL_VERSION;
    pipeline.copy(header.pipeline, sizeof header.pipeline - 1);
    header.sample_levels = sample_levels;
    header.memories = {append_records(packed, table), table.size()};
    header.ranges = {append_records(packed, ranges), ranges.size()};
    header.sizes = {append_records(packed, size_records), size_records.size()};
    header.bytes = packed.size();
    std::memcpy(packed.data(), &header, sizeof header);
    return packed;
}

Sizes DeviceModel::read_sizes(std::span<const std::byte> packed, const std::string& pipeline) {
    std::vector<uint64_t> aligned(ceil_div(packed.size(), 8));
    std::ranges::copy(packed, reinterpret_cast<std::byte*>(aligned.data()));
    const nearsim_model* model = nearsim_model_open(aligned.data(), packed.size());
    if (model == nullptr)
        throw InputError(fmt::format("model.bin: truncated, corrupt or not of format version {} (size={} B)",
                                     NEARSIM_MODEL_VERSION, packed.size()));
    if (const std::string saved_pipeline = read_padded_string(model->pipeline); saved_pipeline != pipeline)
        throw InputError(fmt::format("model.bin: pipeline is '{}', expected '{}'", saved_pipeline, pipeline));

    Sizes sizes;
    const auto* size_records =
        static_cast<const nearsim_model_size*>(nearsim_model_at(model, model->sizes.offset));
    for (const nearsim_model_size& size : std::span(size_records, model->sizes.count))
        sizes[read_padded_string(size.name)] = size.value;
    return sizes;
}

}  // namespace nearsim
