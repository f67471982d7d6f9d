#pragma once

#include <algorithm>
#include <vector>

#include "nearsim/modules/memory/dram/address_map.h"

namespace nearsim::dram {

/// A request for one burst.
struct Request {
    uint64_t burst;
    Bank bank;
    Row row;
    bool write;
    /// Returned with a read's completion.
    uint32_t tag = 0;
};

/// Controller latency from accepting a request to its first command, or to a response from a buffer.
constexpr Cycle controller_delay = 1;

/// Buffers writes while reads are pending, so that many writes share one bus turnaround.
class WriteBuffer {
public:
    void push_write(const Request& write) { writes_.push_back(write); }
    size_t size() const { return writes_.size(); }

    /// Returns true, and counts a forwarded read, if a buffered write covers `burst`.
    bool try_forward_read(uint64_t burst) {
        const bool found = std::ranges::contains(writes_, burst, &Request::burst);
        forwarded_count_ += found;
        return found;
    }
    uint64_t get_forwarded_count() const { return forwarded_count_; }

    template <class Serve>
    void drain(Serve serve) {
        for (const Request& write : writes_) serve(write);
        writes_.clear();
    }

private:
    std::vector<Request> writes_;
    uint64_t forwarded_count_ = 0;
};

}  // namespace nearsim::dram
