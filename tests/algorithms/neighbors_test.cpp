#include "nearsim/algorithms/knn/neighbors.h"

#include <gtest/gtest.h>

#include "nearsim/algorithms/random.h"

namespace nearsim {
namespace {

size_t insert_into_reference(std::vector<Neighbor>& sorted, size_t k, Neighbor entry) {
    if (std::ranges::contains(sorted, entry.get_index(), &Neighbor::get_index)) return k;
    const size_t slot = std::ranges::count_if(sorted, [&](Neighbor stored) { return stored < entry; });
    sorted.insert(sorted.begin() + static_cast<std::ptrdiff_t>(slot), entry);
    if (sorted.size() > k) sorted.pop_back();
    return slot;
}

TEST(NeighborList, MatchesReferenceModelForSmallAndLargeK) {
    Random random(4);
    for (const size_t k : {1, 8, 64, 65, 300}) {
        NeighborList list(k);
        std::vector<Neighbor> reference;
        for (size_t insertion = 1; insertion <= 3000; ++insertion) {
            const Neighbor entry(random.next_below(4000 - insertion), random.next_below(1000),
                                 random.next_below(2) == 0);
            ASSERT_EQ(list.insert(entry), insert_into_reference(reference, k, entry)) << k;
            ASSERT_EQ(list.get_kth_entry(),
                      reference.size() == k ? reference.back() : Neighbor::make_sentinel());
            if (insertion % 700 != 0) continue;
            ASSERT_TRUE(std::ranges::equal(list.get_entries(), reference));
            reference.resize(reference.size() / 2);
            list.assign(reference);
        }
    }
}

}  // namespace
}  // namespace nearsim
