#include "nearsim/testbench/paap/hardware.h"

namespace nearsim {

DigitalHardware::DigitalHardware() {
    Node keys = Node::make_map();
    keys.put_at_dotted_key("encoder.feature_lanes", Node::make_scalar("32"));
    keys.put_at_dotted_key("search.lanes", Node::make_scalar("1024"));
    Parameters parameters;
    IdLevelHardware::declare(parameters);
    parameters.read(keys);
}

}  // namespace nearsim
