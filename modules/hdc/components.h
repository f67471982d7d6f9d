#pragma once

// Components shared by the HDC blocks, so that all use the same cost model.

#include "nearsim/algorithms/hdc/memory_image.h"
#include "nearsim/modules/gates.h"
#include "nearsim/modules/hdc/links.h"
#include "nearsim/modules/memory/sram_cost.h"

namespace nearsim {

/// A `bits`-wide counter that adds `inputs` single bits per cycle.
struct OnesCounter {
    uint64_t inputs;
    unsigned bits;

    Bill inventory() const;
    /// Returns the items that are active in one cycle. Only the low bits toggle.
    Bill get_per_cycle_items() const;
    Bill critical_path() const;
};

/// An SRAM with one macro per 64 bits of access width. A narrower access costs the same as 64 bits.
class BankedSram {
public:
    struct Size {
        uint64_t bits = 0;
        uint64_t banks = 1;
        uint64_t copies = 1;  ///< replicas that avoid read bank conflicts; writes go to all of them
    };

    BankedSram(Block& block, const std::string& name, const Size& size);

    /// Counts `access_count` accesses of `bits` each.
    void record_reads(uint64_t bits, uint64_t access_count = 1) {
        cost_.reads += access_count * ceil_div(bits, 64);
    }
    void record_writes(uint64_t bits, uint64_t access_count = 1) {
        cost_.writes += size_.copies * access_count * ceil_div(bits, 64);
    }
    Item get_item() const;

private:
    Size size_;
    SramCost cost_;
};

/// An SRAM that holds part of a model.
class ModelMemory : public BankedSram {
public:
    ModelMemory(Block& block, const std::string& memory_name, MemoryImage initial_image, uint64_t banks,
                uint64_t copies = 1);

    /// Serves a `load` or `store` and returns its latency: one cycle per 64 bits.
    uint64_t transfer_image(Payload& payload);

    const std::string name;
    MemoryImage image;
};

}  // namespace nearsim
