#pragma once

#include "nearsim/algorithms/knn/plane_layout.h"
#include "nearsim/core/parameters.h"

namespace nearsim {

enum class Encoding { uniform, dimension_wise };
enum class Drain { filtered, all };
enum class Order { file, morton, kd };

/// Parameters shared by all blocks of one kNN engine. In a scenario, the array section sets lanes, columns,
/// bits and encoding, the TopK sets `drain`, and the index builder and the workload set the rest.
struct KnnShape {
    unsigned lanes = 64;
    unsigned columns = 1;
    unsigned bits = 16;
    Encoding encoding = Encoding::uniform;
    Drain drain = Drain::filtered;
    unsigned k = 8;
    unsigned dimensions = 3;
    uint64_t references = 1 << 17;
    Order order = Order::file;  ///< storage order of the references in the bit planes
    Order query_order = Order::file;

    unsigned get_distance_bits() const { return 2 * bits + ceil_log2(dimensions); }
    unsigned get_index_bits() const { return std::max(1U, ceil_log2(references)); }
    /// Size of a batch's bounding box in memory: the minimum and maximum corners as points, then the minimum
    /// reference index as a uint32_t.
    size_t get_box_bytes() const { return 2 * get_point_bytes() + 4; }
    size_t get_point_bytes() const { return dimensions * get_coordinate_bytes(bits); }

    void declare(Parameters& parameters) {
        parameters.derived("lanes", lanes);
        parameters.derived("columns", columns);
        parameters.derived("bits", bits);
        parameters.derived("encoding", encoding);
        parameters.derived("drain", drain);
        parameters.import_optional("order", order);
        parameters.import_optional("query_order", query_order);
        parameters.derived("k", k);
        parameters.derived("dimensions", dimensions);
        parameters.derived("references", references);
    }
};

/// Declares the scenario keys common to all distance arrays.
inline void declare_array_shape(KnnShape& shape, Parameters& parameters) {
    shape.declare(parameters);
    parameters.number("lanes", shape.lanes, {1, 65536}, "", "References per batch");
    parameters.number("columns", shape.columns, {1, 1024}, "",
                      "Queries processed in parallel, sharing each bit plane");
    parameters.number("bits", shape.bits, {1, max_bits}, "", "Bits per coordinate");
    parameters.choice("encoding", shape.encoding, {"uniform", "dimension_wise"},
                      "Bit-plane encoding; dimension_wise omits each dimension's leading all-zero planes");
    parameters.export_value("lanes", shape.lanes);
    parameters.export_value("columns", shape.columns);
    parameters.export_value("bits", shape.bits);
    parameters.export_value("encoding", shape.encoding);
}

/// The KnnShape sizes as doubles, for gate count estimates.
struct KnnWidths {
    explicit KnnWidths(const KnnShape& shape)
        : lanes(shape.lanes),
          columns(shape.columns),
          k(shape.k),
          dimensions(shape.dimensions),
          coordinate(shape.bits),
          distance(shape.get_distance_bits()),
          index(shape.get_index_bits()),
          entry(distance + index + 1) {}

    double lanes, columns, k, dimensions;
    double coordinate, distance, index, entry;  ///< in bits
};

}  // namespace nearsim
