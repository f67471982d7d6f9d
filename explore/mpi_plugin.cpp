#include <mpi.h>

#include <algorithm>
#include <cstdint>

#include "nearsim/testbench/ranks.h"

namespace nearsim {
namespace {

/// MPI's default error handler aborts all ranks, so return codes are not checked.
class MpiRanks : public Ranks {
public:
    MpiRanks() {
        int provided = 0, value = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &value);
        rank = value;
        MPI_Comm_size(MPI_COMM_WORLD, &value);
        size = value;
    }

    void barrier() override { MPI_Barrier(MPI_COMM_WORLD); }
    void finalize() override { MPI_Finalize(); }

    void send_bytes(size_t destination_rank, std::span<const std::byte> bytes) override {
        const uint64_t length = bytes.size();
        MPI_Send(&length, 1, MPI_UINT64_T, static_cast<int>(destination_rank), 0, MPI_COMM_WORLD);
        for (size_t offset = 0; offset < length; offset += max_chunk_bytes)
            MPI_Send(&bytes[offset], get_chunk_size(length - offset), MPI_BYTE,
                     static_cast<int>(destination_rank), 0, MPI_COMM_WORLD);
    }

    std::vector<std::byte> receive_bytes(size_t source_rank) override {
        const auto source = static_cast<int>(source_rank);
        uint64_t length = 0;
        MPI_Recv(&length, 1, MPI_UINT64_T, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        std::vector<std::byte> bytes(length);
        for (size_t offset = 0; offset < length; offset += max_chunk_bytes)
            MPI_Recv(&bytes[offset], get_chunk_size(length - offset), MPI_BYTE, source, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        return bytes;
    }

    std::optional<size_t> probe_source_rank() override {
        int has_message = 0;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &has_message, &status);
        return has_message != 0 ? std::optional<size_t>(status.MPI_SOURCE) : std::nullopt;
    }

private:
    /// Messages are sent in chunks because MPI element counts have type int.
    static constexpr size_t max_chunk_bytes = 1 << 30;
    static int get_chunk_size(size_t remaining_bytes) {
        return static_cast<int>(std::min(remaining_bytes, max_chunk_bytes));
    }
};

}  // namespace
}  // namespace nearsim

nearsim::Ranks* nearsim_start_mpi() {
    static nearsim::MpiRanks ranks;
    return &ranks;
}
