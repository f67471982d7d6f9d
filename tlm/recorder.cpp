#include "nearsim/tlm/recorder.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <locale>
#include <ostream>
#include <utility>

#include "nearsim/core/error.h"

namespace nearsim {
namespace {

constexpr std::string_view trace_header =
    "{\"traceEvents\":[\n"
    R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"links"}})";
constexpr uint64_t trace_footer_bytes = 80;  // allows for a 20-digit count of dropped transactions
constexpr uint64_t ps_per_microsecond = 1'000'000;

constexpr std::array<std::string_view, 3> command_names{"read", "write", "ignore"};
// Indexed by 1 - status; TLM_OK_RESPONSE is 1 and the other values descend from it.
constexpr std::array<std::string_view, 7> status_names{
    "ok",          "incomplete",       "generic_error", "address_error", "command_error",
    "burst_error", "byte_enable_error"};

/// Escapes `text` for JSON. Bytes that are not valid UTF-8 become U+FFFD.
std::string escape_json(std::string_view text) {
    const auto& utf8 =
        std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
    std::string escaped;
    while (!text.empty()) {
        std::mbstate_t state{};
        const auto* bytes = reinterpret_cast<const char8_t*>(text.data());
        const int length = utf8.length(state, bytes, bytes + text.size(), 1);
        if (length == 0) {
            escaped += "\\ufffd";
        } else if (*bytes < ' ' || *bytes == '"' || *bytes == '\\') {
            escaped += fmt::format("\\u{:04x}", unsigned{*bytes});
        } else {
            escaped += text.substr(0, length);
        }
        text.remove_prefix(std::max(length, 1));
    }
    return escaped;
}

}  // namespace

Recorder::Recorder(std::ostream& out, uint64_t byte_limit) : out_(out) {
    if (byte_limit < min_byte_limit) {
        throw InputError(
            fmt::format("links.record_limit={} B is below the minimum of {} B", byte_limit, min_byte_limit));
    }
    remaining_bytes_ = byte_limit - trace_header.size() - trace_footer_bytes;
    out_ << trace_header;
}

Recorder::~Recorder() { write_footer(); }

size_t Recorder::add_link(std::string_view name) {
    names_.push_back(escape_json(name));
    return names_.size() - 1;
}

// Uses asynchronous events, because only those may overlap without nesting. Trace viewers put all events with
// the same name on one track.
void Recorder::record(size_t track, const Transaction& transaction) {
    if (closed_ || dropped_count_ > 0) {
        ++dropped_count_;
        return;
    }
    fmt::memory_buffer text;
    const fmt::appender appender(text);
    const std::string_view command = command_names.at(transaction.command);
    const auto start_event = [&](char type, uint64_t ps) {
        fmt::format_to(appender,
                       FMT_COMPILE(",\n{{\"ph\":\"{}\",\"pid\":1,\"tid\":1,\"name\":\"{}\",\"cat\":\"{}\","
                                   "\"id2\":{{\"local\":\"{:#x}\"}},\"ts\":{}.{:06}"),
                       type, names_[track], command, recorded_count_, ps / ps_per_microsecond,
                       ps % ps_per_microsecond);
    };
    const auto add_time = [&](std::string_view key, std::optional<uint64_t> ps) {
        if (ps) fmt::format_to(appender, FMT_COMPILE(",\"{}_ps\":{}"), key, *ps);
    };
    start_event('b', transaction.begin);
    fmt::format_to(appender,
                   FMT_COMPILE(R"(,"args":{{"command":"{}","address":"{:#x}","length":{},"status":"{}")"),
                   command, transaction.address, transaction.length, status_names.at(1 - transaction.status));
    add_time("begin_req", transaction.begin);
    add_time("end_req", transaction.end_request);
    add_time("begin_resp", transaction.begin_response);
    if (transaction.completed) add_time("end_resp", transaction.end);
    text.append(std::string_view("}}"));
    start_event('e', transaction.end);
    text.push_back('}');

    if (text.size() > remaining_bytes_) {
        ++dropped_count_;
        return;
    }
    remaining_bytes_ -= text.size();
    ++recorded_count_;
    out_.write(text.data(), static_cast<std::streamsize>(text.size()));
}

void Recorder::close() {
    write_footer();
    if (!out_) throw std::runtime_error("the recorded transactions could not be written");
}

void Recorder::write_footer() {
    if (std::exchange(closed_, true)) return;
    out_ << "\n],\"otherData\":{\"version\":1,\"dropped\":" << std::to_string(dropped_count_) << "}}\n"
         << std::flush;
}

}  // namespace nearsim
