#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string>
#include <string_view>
#include <tlm>
#include <vector>

namespace nearsim {

/// Streams transactions as Chrome trace-event JSON, which Perfetto opens; docs/links.md gives the layout.
class Recorder {
public:
    /// Times are in picoseconds. A phase that did not occur is std::nullopt.
    struct Transaction {
        tlm::tlm_command command = tlm::TLM_IGNORE_COMMAND;
        uint64_t address = 0;
        unsigned length = 0;
        tlm::tlm_response_status status = tlm::TLM_INCOMPLETE_RESPONSE;
        uint64_t begin = 0;
        std::optional<uint64_t> end_request{};
        std::optional<uint64_t> begin_response{};
        uint64_t end = 0;
        bool completed = true;
    };

    static constexpr uint64_t min_byte_limit = 1024;

    /// Writes at most `byte_limit` bytes in total. `out` must outlive the recorder.
    Recorder(std::ostream& out, uint64_t byte_limit);
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    /// Terminates the JSON document if close() was not called, so that a failed run leaves a valid trace.
    ~Recorder();

    /// Adds a link and returns its track index.
    size_t add_link(std::string_view name);
    /// Writes a transaction. Once one exceeds the byte limit, it and all later ones are dropped and counted.
    void record(size_t track, const Transaction& transaction);
    uint64_t get_dropped_count() const { return dropped_count_; }

    /// Terminates the JSON document and flushes it. Throws if the stream has failed.
    void close();

private:
    void write_footer();

    std::ostream& out_;
    uint64_t remaining_bytes_ = 0;
    uint64_t recorded_count_ = 0;
    uint64_t dropped_count_ = 0;
    bool closed_ = false;
    std::vector<std::string> names_;  ///< JSON-escaped link names
};

}  // namespace nearsim
