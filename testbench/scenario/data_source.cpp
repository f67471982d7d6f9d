#include "nearsim/testbench/scenario/data_source.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "nearsim/core/paths.h"
#include "nearsim/core/yaml.h"
#include "nearsim/io/columns.h"
#include "nearsim/testbench/cache/datasets.h"
#include "nearsim/testbench/ranks.h"

namespace nearsim {
namespace {

/// Returns a path parameter that is read only if `accept` returns true for its node.
Parameter make_filtered_path_parameter(const std::string& key, std::filesystem::path& value, const char* help,
                                       const std::function<bool(const Node&)>& accept) {
    const auto read = [=, &value](const Node& node) {
        if (!accept(node)) return;
        if (node.kind != Node::Kind::scalar) node.fail("'" + key + "' must be a path");
        value = read_path(node);
    };
    return {key, help, "path", read, [&value] { return value.empty() ? Node{} : write_path(value); }};
}

/// Returns a parameter that maps names[i] to characters[i]. The first name maps to '\0'.
Parameter make_character_parameter(const std::string& key, char& value, const std::vector<std::string>& names,
                                   const std::string& characters, const std::string& help) {
    const auto read = [=, &value](const Node& node) {
        size_t index = std::ranges::find(names, node.text) - names.begin();
        if (node.text.size() == 1) index = characters.find(node.text[0]);
        if (index >= names.size()) node.fail(format_unknown_name(key, node.text, names));
        value = characters[index];
    };
    std::string allowed;
    for (const std::string& name : names) allowed += (allowed.empty() ? "" : ", ") + name;
    return {key, help, allowed, read,
            [=, &value] { return Node::make_scalar(names[characters.find(value)]); }};
}

void select_columns(Dataset& generated, const std::vector<std::string>& requested) {
    ReaderInput source{"the generated data", {}, {}};
    source.options.columns = requested;
    const std::vector<std::string> axes{"x", "y", "z"};
    const ColumnSelection columns(source, generated.get_column_count(),
                                  generated.get_column_count() <= 3 ? axes : std::vector<std::string>{});
    const auto select = [&](auto& matrix) {
        std::remove_reference_t<decltype(matrix)> selected(matrix.rows(), columns.features.size());
        for (size_t row = 0; row < matrix.rows(); ++row) {
            for (size_t i = 0; i < selected.columns; ++i)
                selected.row(row)[i] = matrix.row(row)[columns.features[i]];
        }
        matrix = std::move(selected);
    };
    std::visit(select, generated.features);
    generated.shape = {generated.get_column_count()};
    generated.feature_names.clear();
}

/// Prints each warning once per process. Sweep runs have no stderr, and under `mpirun` the warning is
/// suppressed because every rank would print it.
void warn_if_truncated(const std::filesystem::path& file, size_t limit, size_t rows) {
    static std::set<std::string> printed_warnings;
    if (limit == 0 || limit >= rows || Ranks::is_mpi_launch()) return;
    const std::string warning =
        fmt::format("{}: using the first {} of {} rows; `limit: 0` uses all\n", file.string(), limit, rows);
    if (printed_warnings.insert(warning).second) fmt::print(stderr, "{}", warning);
}

}  // namespace

void DataSource::declare(Parameters& parameters) {
    using namespace std::string_literals;
    parameters.add(make_filtered_path_parameter("path", path, "Input file: a point cloud, table or array",
                                                [this](const Node& node) {
                                                    source_location_ = node.location;
                                                    return true;
                                                }));
    parameters.add(
        {"generate", "Synthetic data instead of `path`: `kind` and that generator's keys", "section",
         [this](const Node& node) {
             source_location_ = node.location;
             Node keys = node;
             if (keys.kind != Node::Kind::scalar && keys.find("frame") == nullptr)
                 keys.put("frame", Node::make_scalar(std::to_string(default_frame)));
             generator.emplace().read(keys);
         },
         [this] {
             return generator && path.empty() ? Parameters::from_config(*generator).write() : Node{};
         }});
    parameters.add_exclusive_keys("path", "generate");
    parameters.number("limit", options.limit, {0, max_points}, "",
                      "Maximum number of rows, counted from the first; 0 uses all rows");
    parameters.add_string_list("columns", options.columns,
                               "Columns to use: names, 0-based indices, or ranges such as 2-9");

    parameters.choice("format", options.format,
                      {"auto", "kitti", "ply", "pcd", "xyz", "table", "npy", "idx", "fvecs", "bvecs"},
                      "File format; auto selects it from the file extension");
    parameters.choice("header", options.header, {"auto", "yes", "no"},
                      "Whether a table's first row names its columns");
    parameters.add(make_character_parameter("separator", options.separator,
                                            {"auto", "comma", "semicolon", "tab", "space", "bar", "colon"},
                                            "\0,;\t |:"s, "Field separator of a table"));
    parameters.add(make_character_parameter("decimal", options.decimal, {"auto", "point", "comma"}, "\0.,"s,
                                            "Decimal separator of a table"));
    for (const char* key : {"format", "header", "separator", "decimal"})
        parameters.add_filter(
            key, [this, key](const Node& node) { return node.text == "auto" || check_file_key(key, node); });
}

bool DataSource::check_file_key(const std::string& key, const Node& node) const {
    if (path.empty() && !(generator && is_inherited(node)))
        node.fail("'" + key + "' applies only to a file and requires 'path' in the same section");
    return !path.empty();
}

void DataSource::declare_labels(Parameters& parameters) {
    const auto keep_labels = [this](const Node& node) {
        dropped_labels_ = node.kind == Node::Kind::null || is_inherited(node);
        return !dropped_labels_ && check_file_key("labels", node);
    };
    parameters.add(make_filtered_path_parameter("labels", options.label_file,
                                                "Separate file that contains the labels", keep_labels));
    const auto read_column = [this](const Node& node) {
        if (node.kind != Node::Kind::scalar) node.fail("'label_column' must be a column name or index");
        // The inherited column belongs to the label file that was dropped.
        if (dropped_labels_ && is_inherited(node)) return;
        if (check_file_key("label_column", node)) options.label_column = node.text;
    };
    parameters.add(
        {"label_column", "Name or 0-based index of the label column; the default is the last column", "text",
         read_column,
         [this] { return options.label_column.empty() ? Node{} : Node::make_scalar(options.label_column); }});
}

bool DataSource::is_inherited(const Node& key) const {
    const bool is_from_file = key.location.line > 0;
    return is_from_file && key.location.layer < source_location_.layer &&
           key.location.source != source_location_.source;
}

void require_same_column_order(const std::vector<std::string>& first, const std::vector<std::string>& second,
                               const Node& location) {
    for (size_t column = 0; column < std::min(first.size(), second.size()); ++column) {
        const std::string& name = second[column];
        if (name == first[column] || name.empty() || !std::ranges::contains(first, name)) continue;
        location.fail(
            fmt::format("column '{}' has index {}, but index {} in the first file; list the names in "
                        "`columns` to order them",
                        name, column, std::ranges::find(first, name) - first.begin()));
    }
}

Dataset DataSource::load(uint64_t seed) const {
    DataSource source = *this;
    Parameters keys = Parameters::from_config(source);
    source.declare_labels(keys);
    Dataset dataset = get_cached_dataset(fmt::format("{} {} {}", path.empty() ? seed : 0,
                                                     static_cast<int>(options.labels), to_yaml(keys.write())),
                                         [&] { return read_or_generate(seed); });
    if (!path.empty()) warn_if_truncated(path, options.limit, dataset.file_row_count);
    return dataset;
}

Dataset DataSource::read_or_generate(uint64_t seed) const {
    if (!path.empty() || !generator) return read_dataset(path, options);
    Dataset generated = generator->run(seed);
    if (!options.columns.empty()) select_columns(generated, options.columns);
    const size_t rows =
        options.limit == 0 ? generated.get_row_count() : std::min(options.limit, generated.get_row_count());
    const size_t first = options.partition.get_first_row(rows), count = options.partition.get_row_count(rows);
    if (count == generated.get_row_count()) return generated;
    const auto slice_rows = [&](auto& matrix) {
        matrix.values = {matrix.row(first).data(), matrix.row(first + count).data()};
    };
    std::visit(slice_rows, generated.features);
    generated.slice_labels(first, count);
    generated.first_row = first;
    return generated;
}

}  // namespace nearsim
