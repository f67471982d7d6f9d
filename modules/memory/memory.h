#pragma once

#include <optional>

#include "nearsim/modules/memory/backing_store.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

class Parameters;

/// Base class of all memories: contents, byte enables, error responses, DMI, debug transport and traffic
/// counters. A subclass adds its timing and its actions.
class Memory : public Block {
public:
    struct Access {
        bool read_only = false;
        bool dmi = true;

        void declare(Parameters& parameters);
    };

    uint64_t size() const { return size_; }
    /// Enables DMI, or disables it and invalidates existing grants.
    void allow_dmi(bool allowed);
    /// Executes all posted writes and returns their completion time.
    virtual Tick flush_writes() { return 0; }
    std::vector<Metric> get_metrics(Tick elapsed) const override;

    Target in;
    Counter reads{*this, "reads", "Read requests"};
    Counter writes{*this, "writes", "Write requests"};
    Counter read_bytes{*this, "read_bytes", "Bytes read"};
    Counter written_bytes{*this, "written_bytes", "Bytes written"};

protected:
    /// `behaviour` supplies the queue depth of `in`, and the callbacks of a memory that reorders requests.
    Memory(const sc_core::sc_module_name& name, const Context& context, uint64_t size, const Access& access,
           Target::Behaviour behaviour);

    /// Returns the response time of an access that arrives at `start`. Counts its actions and busy time.
    virtual Tick time_access(Address address, uint64_t bytes, bool write, Tick start) = 0;
    /// A fixed-latency memory counts `count` accesses and returns the latency of one. Others return nullopt.
    virtual std::optional<Tick> time_bulk_access(uint64_t /*bytes*/, bool /*write*/, uint64_t /*count*/) {
        return std::nullopt;
    }
    /// A variable-latency memory counts `count` reads made inside the constant-latency windows that it
    /// returned earlier, and returns the window at `address`.
    virtual ConstantLatencyWindow report_row_hit_reads(Address /*address*/, uint64_t /*bytes*/,
                                                       uint64_t /*count*/) {
        return {};
    }
    /// Called for each debug write.
    virtual void on_preload(Address /*address*/, uint64_t /*bytes*/) {}
    /// Returns the peak bandwidth in GB/s, or 0 if it is unlimited.
    virtual double peak_gb_s() const = 0;

    /// Validates a request, copies its data and sets its response status. Returns false for
    /// TLM_IGNORE_COMMAND.
    bool transfer_data(Payload& payload, Tick time);

private:
    Target::Behaviour make_behaviour(Target::Behaviour behaviour);
    void record_traffic(uint64_t bytes, bool write, uint64_t access_count);
    void copy_data(const Payload& payload, size_t offset, size_t length);
    bool grant_dmi(const Payload& payload, tlm::tlm_dmi& dmi);
    unsigned handle_debug_transport(Payload& payload);

    uint64_t size_;
    Access access_;
    BackingStore store_;
    Probe requests_probe_{*this, "requests", 32, "Number of transactions so far"};
    Probe address_probe_{*this, "address", 64, "Address of the last transaction"};
    Probe write_probe_{*this, "write", 1, "1 if the last transaction is a write"};
    uint64_t transaction_count_ = 0;
};

}  // namespace nearsim
