#include "nearsim/io/street.h"

#include "nearsim/algorithms/random.h"

namespace nearsim {
namespace {

constexpr double lot_length = 18;

/// One lot on one side of the street. `side` is 1 on the left and -1 on the right.
struct Lot {
    double start;
    double side;
    Random random;
    std::vector<Solid>& solids;

    /// Returns the y coordinate at `distance` beyond the kerb. The sensor is in the right lane.
    double get_y_from_kerb(double distance) const { return side * ((side > 0 ? 7.5 : 4.2) + distance); }

    void add_pavement() {
        solids.push_back({start + lot_length / 2, get_y_from_kerb(1.5), lot_length / 2, 1.5, 0, 0.12});
    }

    void add_house() {
        const double centre_x = start + lot_length / 2;
        const double half_front = random.next_uniform(6, lot_length / 2);
        const double setback = random.next_uniform(3, 9);
        const double height = random.next_uniform(5, 16);
        solids.push_back({centre_x, get_y_from_kerb(setback + 5), half_front, 5, 0, height});
        solids.push_back({centre_x + random.next_uniform(-4, 4), get_y_from_kerb(setback), 1.2, 0.6, 0,
                          height - 2});  // A bay window.
        if (setback > 6)
            solids.push_back(
                {centre_x, get_y_from_kerb(3.5), half_front, 0.4, 0, 1.2, false, 0.25});  // A hedge.
    }

    void add_car(double x, double y) {
        const double half_length = random.next_uniform(1.9, 2.4);
        const double roof = random.next_uniform(1.4, 1.9);
        solids.push_back({x, y, half_length, 0.88, 0.25, 0.6 * roof});
        solids.push_back({x + 0.3 * side, y, 0.55 * half_length, 0.76, 0.6 * roof, roof});
        for (const double axle : {-0.62, 0.62})
            solids.push_back({x + axle * half_length, y, 0.3, 0.85, 0, 0.3});
    }

    void add_tree() {
        const double x = start + random.next_uniform(5, 15);
        const double crown = random.next_uniform(1.2, 2.6);
        solids.push_back({x, get_y_from_kerb(1.6), 0.2, 0.2, 0, 3, true});
        solids.push_back({x, get_y_from_kerb(1.6), crown, crown, 2.1, 3 + 2 * crown, true, 1.0});
    }

    void add_solids() {
        add_pavement();
        if (random.next_uniform() < 0.85) add_house();
        for (const double bay : {3, 9, 15}) {
            if (random.next_uniform() < 0.55)
                add_car(start + bay + random.next_uniform(-0.5, 0.5), get_y_from_kerb(-1.05));
        }
        if (side > 0 && random.next_uniform() < 0.2)
            add_car(start + random.next_uniform(3, 15), 3.4);                         // Oncoming car.
        solids.push_back({start + 1, get_y_from_kerb(0.5), 0.09, 0.09, 0, 6, true});  // A lamp post.
        if (random.next_uniform() < 0.6) add_tree();
    }
};

}  // namespace

std::vector<Solid> generate_street(double x, double range, uint64_t seed) {
    std::vector<Solid> solids;
    const auto get_lot_index = [](double position) {
        return static_cast<int64_t>(std::floor(position / lot_length));
    };
    const uint64_t street_seed = Random(seed, 's').next_uint64();
    for (int64_t lot = get_lot_index(x - range); lot <= get_lot_index(x + range); ++lot) {
        Lot{lot * lot_length, 1, Random(street_seed, 2 * lot), solids}.add_solids();
        Lot{lot * lot_length, -1, Random(street_seed, 2 * lot + 1), solids}.add_solids();
    }
    return solids;
}

}  // namespace nearsim
