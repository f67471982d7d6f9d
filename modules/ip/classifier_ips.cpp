#include "nearsim/modules/ip/classifier_ips.h"

#include <fmt/format.h>

#include "nearsim/algorithms/distrihd/search.h"
#include "nearsim/modules/hdc/cosine_memory.h"
#include "nearsim/modules/ip/device_model.h"
#include "nearsim/modules/ip/ip_design.h"
#include "nearsim/modules/ip/shared_sizes.h"

namespace nearsim {
namespace {

template <class Config>
void add_classifier(IpDesign& design, ClassifierTopology topology, const Config& config, const Sizes& sizes) {
    topology.controller.set_config(config.controller);
    topology.memory_controller = IpDesign::make_memory_controller(config.memory_controller);
    topology.get_stage("encoder").set_config(config.encoder);
    topology.get_stage("argmax").set_config(config.argmax);
    topology.add_to(design.system);
    design.resolve_parameters(sizes);
}

void check_distri_shape(const IpDesign& design, const DistriShape& shape) {
    const auto& [image, pool, field, stride, levels] = shape.features;
    for (const auto& [name, size] : {std::pair{"height", image.height},
                                     {"width", image.width},
                                     {"channels", image.channels},
                                     {"pool", pool},
                                     {"field", field},
                                     {"stride", stride}}) {
        design.require_range(name, size, 1, max_features);
    }
    design.require_range("height * width * channels", image.get_value_count(), 1, max_features);
    design.require_range("levels", levels, 1, UINT8_MAX);
    design.require(shape.features.is_field_in_bounds(),
                   fmt::format("the receptive field (field={}) is larger than the pooled image (height={}, "
                               "width={}, pool={})",
                               field, image.height, image.width, pool));
    design.require_range("patterns", shape.tables.patterns, 1, shape.features.get_pattern_count());
    design.require_range("rows", shape.tables.rows, 1, 1024);
    design.require_range("address_bits", shape.tables.address_bits, 1, max_address_bits);
    design.require_range("classes", shape.tables.classes, 1, max_classes);
    design.require(fits_host_memory(shape.counts ? shape.get_candidate_shape() : shape.tables),
                   "the total table size exceeds 2^28 bit");
    if (shape.counts) {
        design.require_range("count_bits", shape.count_bits, 1, 32);
        design.require_range("share_percent", shape.share_percent, 0, 100);
    }
    design.require_range("table_words", shape.table_words, 0, shape.tables.get_entry_count());
    design.require(shape.table_words == 0 || shape.table_words == shape.tables.get_entry_count() ||
                       (shape.sparse && !shape.counts && !shape.adapts),
                   fmt::format("table_words={} is less than the {} table entries, which requires "
                               "sparse=true, counts=false and adapts=false",
                               shape.table_words, shape.tables.get_entry_count()));
}

IpDesign make_distrihd_design(const char* name, const DistriHdIp::Config& config) {
    IpDesign design(name);
    check_distri_shape(design, config.shape);
    ClassifierTopology topology = ClassifierTopology::make_distrihd();
    topology.get_stage("pool").set_config(config.pool);
    topology.get_stage("thermometer").set_config(config.thermometer);
    Sizes sizes;
    add_sizes(config.shape, sizes);
    add_classifier(design, topology, config, sizes);
    return design;
}

void check_id_level_shape(const IpDesign& design, const IdLevelShape& shape) {
    const bool binary = shape.precision == Precision::binary;
    design.require_range("precision", static_cast<uint64_t>(shape.precision), 0, 2);
    design.require_range("features", shape.features, 1, max_features);
    design.require_range("classes", shape.classes, 1, max_classes);
    design.require_range("levels", shape.levels, 2, 256);
    design.require_range("dimensions", shape.dimensions, 1, binary ? 1 << 20 : CosineMemory::max_dimensions);
    design.require_range("dimensions * max(features, classes)",
                         shape.dimensions * std::max(shape.features, shape.classes), 1, 1 << 30);
    design.require(binary || !shape.trains, "trains=true requires precision=binary");
}

IpDesign make_hdc_design(const char* name, const HdcIp::Config& config) {
    IpDesign design(name);
    check_id_level_shape(design, config.shape);
    ClassifierTopology topology = ClassifierTopology::make_id_level();
    topology.get_stage("search").set_config(config.search);
    Sizes sizes;
    add_sizes(config.shape, sizes);
    add_classifier(design, topology, config, sizes);
    return design;
}

IpDesign make_paap_design(const char* name, const PaapHdIp::Config& config) {
    IpDesign design(name);
    IdLevelShape shape = config.shape;
    shape.precision = Precision::int8;
    check_id_level_shape(design, shape);
    design.require(std::has_single_bit(shape.levels),
                   fmt::format("levels={} must be a power of two", shape.levels));
    design.require_range("rows_per_feature", config.rows_per_feature, 1, 16);

    ClassifierTopology topology = ClassifierTopology::make_id_level();
    topology.get_stage("search").set_config(config.search);
    CrossbarPath& path = topology.crossbar_path.emplace(config.predictor);
    path.crossbar.set_config(config.crossbar);
    path.hdc_predictor.set_config(config.hdc_predictor);
    Sizes sizes;
    add_sizes(shape, sizes);
    add_crossbar_sizes(shape, config.rows_per_feature, sizes);
    add_classifier(design, topology, config, sizes);
    CrossbarDesign crossbar = config.crossbar.design;
    crossbar.rows = sizes.at("crossbar_rows");
    crossbar.columns = shape.classes;
    const std::string error_message = validate_crossbar(crossbar, config.crossbar.device);
    design.require(error_message.empty(), error_message);
    return design;
}

/// Sets each key of `config` that has a value in the model's `sizes`.
template <class Config>
void apply_model_sizes(const Sizes& sizes, Config& config) {
    const Parameters parameters = Parameters::from_config(config);
    Node values = Node::make_map();
    for (const auto& [name, value] : sizes) {
        if (parameters.has_key(name)) values.put(name, Node::make_scalar(std::to_string(value)));
    }
    values.location.source = "model.bin";
    for (Node& value : values.items) value.location = values.location;
    parameters.read(values);
}

}  // namespace

DistriHdIp::Config DistriHdIp::Config::for_model(std::span<const std::byte> model) {
    Config config;
    Parameters::from_config(config.shape).assign_imports(DeviceModel::read_sizes(model, "distrihd"));
    return config;
}

HdcIp::Config HdcIp::Config::for_model(std::span<const std::byte> model) {
    Config config;
    Parameters::from_config(config.shape).assign_imports(DeviceModel::read_sizes(model, "hdc"));
    return config;
}

PaapHdIp::Config PaapHdIp::Config::for_model(std::span<const std::byte> model) {
    Sizes sizes = DeviceModel::read_sizes(model, "paap_hd");
    Config config;
    Parameters::from_config(config.shape).assign_imports(sizes);
    apply_model_sizes(sizes, config.crossbar);
    apply_model_sizes(sizes, config.hdc_predictor);
    config.rows_per_feature = sizes["rows_per_feature"];
    if (sizes.contains("blocks.hdc_predictor")) config.predictor = Predictor::hdc;
    if (!sizes.contains("blocks.id_level_encoder")) config.predictor = Predictor::none;
    return config;
}

DistriHdIp::DistriHdIp(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : IpBlock(name, make_distrihd_design(name, config), context) {}

HdcIp::HdcIp(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : IpBlock(name, make_hdc_design(name, config), context) {}

PaapHdIp::PaapHdIp(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : IpBlock(name, make_paap_design(name, config), context) {}

}  // namespace nearsim
