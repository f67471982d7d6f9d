#include "nearsim/testbench/knn/knn_data.h"

#include <fmt/format.h>

#include <cmath>

namespace nearsim {
namespace {

constexpr uint64_t max_k = 65536;
constexpr uint64_t max_result_entries = 1 << 28;

Dataset load_points(DataSource source, Labels labels, const Workload::Setting& setting, const char* key) {
    // A column named by `label_column` is never a coordinate, even with task=search.
    const bool has_label_column = !source.options.label_column.empty() && source.options.label_file.empty();
    source.options.labels = labels == Labels::none && has_label_column ? Labels::text : labels;
    Dataset points = source.load(setting.seed);
    if (labels == Labels::text && points.labels.size() != points.get_row_count())
        setting.keys.nearest(key).fail("generated points have no class labels; use a file with labels");
    if (labels == Labels::numbers && points.targets.size() != points.get_row_count())
        setting.keys.nearest(key).fail(
            "the points have no targets for regression; use a file with targets, or generate.kind=function");
    if (labels == Labels::none) points.targets.clear();
    return points;
}

}  // namespace

void check_neighbor_count(const Workload::Setting& setting, uint64_t k, size_t references, size_t queries) {
    const Node& location = setting.keys.nearest("k");
    if (k == 0 || k > references)
        location.fail(fmt::format("k={} is out of range [1, {}] (the number of references)", k, references));
    if (k > max_k || k * queries > max_result_entries) {
        location.fail(fmt::format("k={} is too large: k must be <= {}, and k * queries={} must be <= {}", k,
                                  max_k, queries, max_result_entries));
    }
}

void KnnData::Source::declare(Parameters& parameters) {
    DataSource::declare(parameters);
    declare_labels(parameters);
}

void KnnData::QuerySource::declare(Parameters& parameters) {
    Source::declare(parameters);
    parameters.flag("labelled", labelled,
                    "Whether the queries have labels or targets; false predicts without scoring");
}

void QuantisationRange::declare(Parameters& parameters) {
    parameters.add_number_list("low", low, {-1e300, 1e300}, "",
                               "Lower bound: one value, or one per dimension");
    parameters.add_number_list("high", high, {-1e300, 1e300}, "",
                               "Upper bound: one value, or one per dimension");
}

Extent QuantisationRange::to_extent(const Extent& data, const Node& location) const {
    const size_t dimensions = data.low.size();
    Extent range_extent{low, high, false};
    for (std::vector<double>* bounds : {&range_extent.low, &range_extent.high}) {
        if (bounds->size() == 1) bounds->resize(dimensions, bounds->front());
        if (bounds->size() != dimensions)
            location.fail(
                fmt::format("range.low and range.high must have 1 value or one per dimension; got {} values "
                            "for {} dimensions",
                            bounds->size(), dimensions));
    }
    for (size_t d = 0; d < dimensions; ++d) {
        if (data.low[d] >= range_extent.low[d] && data.high[d] <= range_extent.high[d]) continue;
        location.fail(fmt::format("dimension {} spans [{}, {}], outside data.range [{}, {}]", d, data.low[d],
                                  data.high[d], range_extent.low[d], range_extent.high[d]));
    }
    return range_extent;
}

void KnnData::declare(Parameters& parameters) {
    parameters.section("reference", reference_source_,
                       "Reference points; by default a generated LiDAR frame");
    parameters.section(
        "queries", query_source_,
        "Query points; by default the references if given, otherwise the next generated frame");
    parameters.add_optional_section("range", range_,
                                    "Bounding box for quantisation; by default that of the data");
}

void KnnData::load(const Workload::Setting& setting, Labels labels, RowPartition share) {
    DataSource reference = reference_source_;
    DataSource query = query_source_;
    if (!reference.is_given()) {
        if (query.is_given())
            setting.keys.nearest("data.queries").fail("'data.queries' requires 'data.reference'");
        reference.generator = Generator{LidarOptions{.frame = 0}};
        query.generator = Generator{LidarOptions{.frame = 1}};
        if (query.options.columns.empty()) query.options.columns = reference.options.columns;
    } else if (!query.is_given()) {
        query = reference;
        if (query_source_.options.limit != 0) query.options.limit = query_source_.options.limit;
        if (!query_source_.options.columns.empty()) query.options.columns = query_source_.options.columns;
    }
    reference.options.partition = share;
    references.source = load_points(reference, labels, setting, "data.reference");
    queries.source =
        load_points(query, query_source_.labelled ? labels : Labels::none, setting, "data.queries");
    const size_t query_dimensions = queries.source.get_column_count(),
                 reference_dimensions = references.source.get_column_count();
    if (query_dimensions == reference_dimensions)
        return require_same_column_order(references.source.feature_names, queries.source.feature_names,
                                         setting.keys.nearest("data.queries"));
    const bool lacks_label =
        labels != Labels::none && query_source_.labelled && query_dimensions + 1 == reference_dimensions;
    setting.keys.nearest("data.queries")
        .fail(fmt::format("dimension mismatch: the queries have {} dimensions, the references have {}; {}",
                          query_dimensions, reference_dimensions,
                          lacks_label ? "set 'labelled: false' if the queries have no labels"
                                      : "select matching columns with 'columns'"));
}

Quantiser make_quantiser(const Extent& extent, const std::optional<QuantisationRange>& range, unsigned bits,
                         const Workload::Setting& setting) {
    Quantiser quantiser(range ? range->to_extent(extent, setting.keys.nearest("data.range")) : extent, bits);
    // Outside this range, squared distances between unquantised values overflow or underflow a double.
    if (!(quantiser.get_scale() > 1e-140 && quantiser.get_scale() < 1e140)) {
        setting.keys.nearest("data").fail(
            fmt::format("quantisation scale {} is out of range (1e-140, 1e140); rescale the coordinates",
                        quantiser.get_scale()));
    }
    return quantiser;
}

double KnnData::quantise(unsigned bits, const Workload::Setting& setting) {
    Extent extent;
    extent.include_points(references.values);
    extent.include_points(queries.values);
    const Quantiser quantiser = make_quantiser(extent, range_, bits, setting);
    references.quantised = quantiser.apply(references.values);
    queries.quantised = quantiser.apply(queries.values);
    return quantiser.get_scale();
}

}  // namespace nearsim
