#include "nearsim/io/trace.h"

#include <charconv>

#include "nearsim/algorithms/integers.h"
#include "nearsim/algorithms/random.h"
#include "nearsim/io/file.h"
#include "nearsim/io/rows.h"
#include "nearsim/io/text.h"

namespace nearsim {
namespace {

std::optional<uint64_t> parse_address(std::string_view text) {
    if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value, 16);
    if (error != std::errc() || end != text.end()) return std::nullopt;
    return value;
}

/// Also accepts the command names of DRAMSim2 traces.
std::optional<bool> parse_is_write(std::string_view text) {
    if (text == "READ" || text == "WRITE") return text == "WRITE";
    const std::string word = to_lower_case(text);
    if (word == "read" || word == "ifetch" || word == "p_mem_rd" || word == "p_fetch") return false;
    if (word == "write" || word == "p_mem_wr" || word == "boff") return true;
    return std::nullopt;
}

TraceEntry parse_request(const std::vector<std::string_view>& tokens, const ReaderInput& source,
                         size_t line) {
    if (tokens.size() < 3 || (tokens.size() > 3 && !tokens[3].starts_with('#'))) {
        source.fail_at(line, "expected \"0xADDRESS READ|WRITE CYCLE\" separated by spaces, not {}",
                       format_excerpt({tokens.front().begin(), tokens.back().end()}));
    }
    const auto address = parse_address(tokens[0]);
    if (!address) source.fail_at(line, "{} is not a 64-bit hexadecimal address", format_excerpt(tokens[0]));
    const auto write = parse_is_write(tokens[1]);
    if (!write) source.fail_at(line, "{} is neither READ nor WRITE", format_excerpt(tokens[1]));
    const auto cycle = parse_unsigned(tokens[2]);
    if (!cycle || *cycle > max_trace_cycle) {
        source.fail_at(line, "{} is not a cycle from 0 to {}", format_excerpt(tokens[2]), max_trace_cycle);
    }
    return {*address, *cycle, *write};
}

}  // namespace

std::vector<TraceEntry> read_trace(const std::filesystem::path& file, size_t limit) {
    const FileBytes content(file);
    const std::string_view text = content.get_view();
    const ReaderInput source{file.string(), text, {}};
    check_is_text(source);
    const size_t max_requests = limit != 0 ? limit : LineReader(text).count_remaining_non_empty();
    if (max_requests > max_trace_requests)
        source.fail("line count {} exceeds the limit of {}", max_requests, max_trace_requests);
    constexpr size_t min_line_bytes = 8, max_tokens = 4;
    std::vector<TraceEntry> trace;
    trace.reserve(std::min(max_requests, text.size() / min_line_bytes));
    std::vector<std::string_view> tokens;
    for (LineReader lines(text); trace.size() < max_requests && lines.read_tokens(tokens, max_tokens);)
        trace.push_back(parse_request(tokens, source, lines.get_line_number()));
    if (trace.empty()) source.fail("contains no requests");
    return trace;
}

std::vector<TraceEntry> generate_trace(const TraceGeneratorOptions& options, uint64_t seed) {
    Random random(seed);
    const uint64_t address_count = ceil_div(options.span, options.stride);
    std::vector<TraceEntry> trace(options.requests);
    for (uint64_t i = 0; i < trace.size(); ++i) {
        const uint64_t address_index = options.kind == TraceGeneratorOptions::Kind::random
                                           ? random.next_below(address_count)
                                           : i % address_count;
        trace[i] = {address_index * options.stride, i * options.interval,
                    random.next_uniform() < options.write_share};
    }
    return trace;
}

}  // namespace nearsim
