#include "nearsim/cosim/adapters/bdu_array_ports.h"

#include "nearsim/cosim/adapters/knn_streams.h"

namespace nearsim {

Interface ArrayPorts::make_lane_interface(const BduArray::Config& config) {
    const KnnShape& shape = config.shape;
    const unsigned dimension_bits = std::max(1U, ceil_log2(shape.dimensions));
    const unsigned shift_bits = std::max(1U, ceil_log2(shape.bits));
    return {"nearsim_bdu",
            {{"BITS", shape.bits},
             {"DIMENSIONS", shape.dimensions},
             {"INTERVAL", config.bound == Bound::interval},
             {"DISTANCE_BITS", shape.get_distance_bits()},
             {"DIMENSION_BITS", dimension_bits},
             {"SHIFT_BITS", shift_bits}},
            {{"in",
              Stream::in,
              {{"first"},
               {"start"},
               {"last"},
               {"fresh"},
               {"dimension", dimension_bits},
               {"shift", shift_bits},
               {"query"},
               {"reference"},
               {"threshold", shape.get_distance_bits()},
               {"gap", shape.bits},
               {"square", 2 * shape.bits}}},
             {"out", Stream::out, {{"value", shape.get_distance_bits()}, {"stop"}}}}};
}

Interface ArrayPorts::make_array_interface(const BduArray::Config& config) {
    const KnnShape& shape = config.shape;
    const Interface lane = make_lane_interface(config);
    Interface::ParameterList parameters = lane.parameters;
    parameters.insert(parameters.end(), {{"LANES", shape.lanes},
                                         {"COLUMNS", shape.columns},
                                         {"INDEX_BITS", shape.get_index_bits()},
                                         {"DRAIN_ALL", shape.drain == Drain::all},
                                         {"OVERLAP_DRAIN", config.overlap_drain},
                                         {"STOP_LATENCY", config.stop_latency}});
    std::vector<Field> plane_fields(lane.streams[0].fields.begin(), lane.streams[0].fields.begin() + bits);
    plane_fields.insert(plane_fields.end(), {{"bits", 1, shape.lanes},
                                             {"occupied", 1, shape.lanes},
                                             {"base", shape.get_index_bits()},
                                             {"limit", shape.get_distance_bits(), shape.columns}});
    const size_t total_lanes = size_t{shape.columns} * shape.lanes;
    return {"nearsim_bdu_array",
            parameters,
            {QueryStream::make_stream(shape),
             {"plane", Stream::in, plane_fields},
             {"level",
              Stream::out,
              {{"value", shape.get_distance_bits(), total_lanes}, {"stop", 1, total_lanes}}},
             CandidateStream::make_stream(shape, Stream::out)}};
}

}  // namespace nearsim
