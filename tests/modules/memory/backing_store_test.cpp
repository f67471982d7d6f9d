#include "nearsim/modules/memory/backing_store.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <random>

namespace nearsim::test {
namespace {

TEST(BackingStore, MatchesAReferenceArrayAndDoesNotModifyMappedBuffers) {
    using Bytes = std::vector<unsigned char>;
    constexpr size_t size = 8 * BackingStore::page_bytes;
    for (uint64_t seed = 0; seed < 10; ++seed) {
        std::mt19937_64 random(seed);
        BackingStore store;
        Bytes expected(size), actual(size);
        std::deque<std::pair<Bytes, Bytes>> mapped_and_original;
        const unsigned char* const dmi_pointer = store.get_writable_page(BackingStore::page_bytes);
        for (int step = 0; step < 8; ++step) {
            const bool maps_buffer = step % 2 == 0;
            Bytes bytes(random() % (maps_buffer ? size / 2 : size / 10));
            std::ranges::generate(bytes, std::ref(random));
            const size_t address = random() % (size - bytes.size());
            std::ranges::copy(bytes, &expected[address]);
            if (maps_buffer) {
                store.map_host_buffer(address, mapped_and_original.emplace_back(bytes, bytes).first);
            } else {
                store.write(address, bytes);
            }
            store.read(0, actual);
            ASSERT_TRUE(actual == expected) << "seed " << seed << ", step " << step;
            ASSERT_TRUE(std::equal(dmi_pointer, dmi_pointer + BackingStore::page_bytes,
                                   &expected[BackingStore::page_bytes]));
        }
        for (const auto& [mapped, original] : mapped_and_original) EXPECT_TRUE(mapped == original);
    }
}

}  // namespace
}  // namespace nearsim::test
