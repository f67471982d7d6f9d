#include <fmt/format.h>

#include "nearsim/modules/capabilities.h"
#include "nearsim/modules/ip/knn_topology.h"

namespace nearsim {
namespace {

class KnnTopologyCheck {
public:
    KnnTopologyCheck(const SystemSpec& system, size_t controller)
        : system_(system), controller_(controller), blocks_(system.find_reachable_blocks(controller)) {}

    void run() const {
        std::optional<size_t> array = system_.find_target(controller_, "array");
        if (const auto downstream = array ? system_.find_target(*array, "array") : std::nullopt) {
            if (!system_.find_target(controller_, "index"))
                system_.blocks[*array].fail("requires an index_builder on the controller's `index` socket");
            if (system_.blocks[*array].has_capability(capability::prefix_pruning) &&
                !system_.blocks[*downstream].has_capability(capability::prefix_test))
                system_.blocks[*array].fail(
                    "requires a bdu_array, or another array with prefix tests, on its `array` socket");
            array = downstream;
        }
        for (const size_t block : blocks_) {
            for (const char* socket : {"memory", "source"})
                check_same_targets(block, socket, controller_, "dma");
            if (!system_.blocks[block].is_memory()) check_same_targets(block, "out", controller_, "topk");
            check_same_targets(block, "topk", controller_, "topk");
        }
        if (array) check_scratchpad(*array);
    }

private:
    void check_same_targets(size_t block, const char* socket, size_t other, const char* other_socket) const {
        const auto targets = system_.find_leaf_targets(block, socket);
        const auto expected_targets = system_.find_leaf_targets(other, other_socket);
        if (targets.empty() || expected_targets.empty() || targets == expected_targets) return;
        system_.blocks[block].fail(fmt::format("must reach '{}' through `{}`, as {}.{} does",
                                               system_.blocks[expected_targets.front()].name, socket,
                                               system_.blocks[other].name, other_socket));
    }

    void check_scratchpad(size_t array) const {
        const auto scratchpad = system_.find_target(array, "local");
        const auto dma = system_.find_target(controller_, "fill");
        if (scratchpad.has_value() != dma.has_value())
            system_.blocks[array].fail(
                "must have both its `local` socket and the controller's `fill` connected, or neither");
        if (!scratchpad || !dma) return;
        if (!system_.blocks[*scratchpad].has_capability(capability::on_chip))
            system_.blocks[array].fail("must have `local` connected directly to an sram");
        check_same_targets(*dma, "destination", array, "local");
        for (const LinkSpec& link : system_.links) {
            const bool is_own_link =
                (link.from.block == system_.blocks[array].name && link.from.socket == "local") ||
                link.from.block == system_.blocks[*dma].name;
            if (link.to.block == system_.blocks[*scratchpad].name && !is_own_link) {
                link.location.fail(fmt::format(
                    "scratchpad '{}' may be connected only to one array and its DMA", link.to.block));
            }
        }
    }

    const SystemSpec& system_;
    size_t controller_;
    std::vector<size_t> blocks_;
};

}  // namespace

void check_knn_topology(const SystemSpec& system, size_t controller) {
    KnnTopologyCheck(system, controller).run();
}

}  // namespace nearsim
