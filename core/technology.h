#pragma once

#include <map>
#include <string>
#include <vector>

#include "nearsim/core/node.h"

namespace nearsim {

class Parameters;

/// `quantity` instances of a component of the technology table. `size` is the component's width in bits, or a
/// memory's capacity in bytes.
struct Item {
    std::string name;
    double quantity = 1;
    double size = 1;
};
using Bill = std::vector<Item>;

struct Cost {
    double energy_pj = 0;  ///< per action
    double clock_pj = 0;   ///< per clock cycle, active or idle
    double area_um2 = 0;
    double leakage_uw = 0;
    double delay_ns = 0;
};

/// A table of component costs, scaled to one process node.
class Technology {
public:
    /// One row of the table. Each vector has one value per entry of `sizes`; an empty vector means 0.
    struct ComponentCost {
        std::string source;
        double node_nm = 45;
        std::vector<double> sizes{1};
        std::vector<double> energy_pj, clock_pj, area_um2, leakage_uw, delay_ns;

        void declare(Parameters& parameters);
    };

    /// `name` is the name of a built-in table or a file path.
    explicit Technology(const Node& name = Node::make_scalar("45nm_hp"));

    /// Returns the total cost of `bill`. Throws InputError for a component that is not in the table.
    Cost compute_cost(const Bill& bill) const;
    const std::map<std::string, ComponentCost>& get_component_costs() const { return component_costs_; }

    void declare(Parameters& parameters);

private:
    Node name_;
    double node_nm_ = 45;
    double logic_leakage_uw_per_um2_ = 0;
    std::map<std::string, ComponentCost> component_costs_;
};

}  // namespace nearsim
