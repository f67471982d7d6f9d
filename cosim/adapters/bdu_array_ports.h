#pragma once

#include "nearsim/cosim/interface.h"
#include "nearsim/modules/knn/bdu_array.h"

namespace nearsim {

struct ArrayPorts {
    enum Streams { query, plane, level, offer };
    enum Plane { first, start, last, fresh, dimension, shift, bits, occupied, base, limit };
    enum Level { value, stop };

    static Interface make_array_interface(const BduArray::Config& config);
    static Interface make_lane_interface(const BduArray::Config& config);
};

}  // namespace nearsim
