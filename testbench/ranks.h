#pragma once

#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace nearsim {

/// The MPI processes that `mpirun` started. Only the root rank (rank 0) writes results. A rank that exits
/// with an error does not call finalize(), so `mpirun` aborts the other ranks and returns that exit status.
class Ranks {
public:
    /// Returns whether `mpirun` started this process with a world size greater than 1.
    static bool is_mpi_launch();
    /// Returns the world communicator. If is_mpi_launch(), the first call loads and initialises MPI;
    /// otherwise this process is the only rank and MPI is never loaded.
    static Ranks& get_world();
    /// Makes is_mpi_launch() return false. Call it in a process that was forked from a rank before
    /// get_world().
    static void disable_mpi();

    virtual ~Ranks() = default;
    virtual void barrier() {}
    /// Shuts MPI down. Every rank that succeeds must call this last.
    virtual void finalize() {}

    /// Messages between two ranks arrive in order, and may be of any size.
    virtual void send_bytes(size_t /*to*/, std::span<const std::byte> /*bytes*/) {}
    virtual std::vector<std::byte> receive_bytes(size_t /*from*/) { return {}; }
    /// Non-blocking probe: returns the source rank of a pending message, if there is one.
    virtual std::optional<size_t> probe_source_rank() { return std::nullopt; }

    template <class Records>
    void send(size_t destination_rank, const Records& records) {
        send_bytes(destination_rank, std::as_bytes(std::span(records)));
    }
    template <class Record>
    std::vector<Record> receive(size_t source_rank) {
        const std::vector<std::byte> bytes = receive_bytes(source_rank);
        std::vector<Record> records(bytes.size() / sizeof(Record));
        if (!bytes.empty()) std::memcpy(records.data(), bytes.data(), bytes.size());
        return records;
    }

    bool is_root_rank() const { return rank == 0; }

    size_t rank = 0;
    size_t size = 1;
};

}  // namespace nearsim

/// The entry point of libnearsim_mpi.so.
extern "C" nearsim::Ranks* nearsim_start_mpi();
