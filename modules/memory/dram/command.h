#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "nearsim/modules/memory/dram/address_map.h"

namespace nearsim::dram {

enum class Operation : uint8_t { activate, precharge, read, write, precharge_all, refresh };

/// One command on a channel's command bus. A rank-wide command carries the rank's first bank.
struct Command {
    Cycle cycle;
    Operation operation;
    Bank bank;
    Row row = Row::none;
    bool auto_precharge = false;
};

using CommandObserver = std::function<void(const Command&)>;

/// A burst that waits for its bank.
struct QueuedBurst {
    Row row;
    uint32_t tag;  ///< the same for all bursts of a transaction
    bool write;
};

/// Returns the queue index of the next burst to serve, given the bank, its open row and its queue.
using BurstChooser = std::function<size_t(Bank, Row, std::span<const QueuedBurst>)>;

}  // namespace nearsim::dram
