#include "nearsim/explore/report/trace_curves.h"

#include <fmt/format.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "nearsim/core/error.h"
#include "nearsim/io/text.h"

namespace nearsim {
namespace {

constexpr double max_interval_count = 400;

/// Averages the rows of a trace over time intervals of a minimum duration.
class TraceDownsampler {
public:
    explicit TraceDownsampler(double min_interval_ns) : min_interval_ns_(min_interval_ns) {}

    void add_row(double start_ns, double end_ns, const std::string& block, double value) {
        if (start_ns >= end_ns_ && start_ns - edges_ns_.back() >= min_interval_ns_) close_interval();
        end_ns_ = end_ns;
        sums_[block] += value * (end_ns - start_ns);
    }
    nlohmann::ordered_json finish() {
        close_interval();
        return {{"edges_ns", edges_ns_}, {"blocks", means_}};
    }

private:
    void close_interval() {
        if (end_ns_ <= edges_ns_.back()) return;
        for (auto& [block, sum] : sums_)
            means_[block].push_back(std::exchange(sum, 0) / (end_ns_ - edges_ns_.back()));
        edges_ns_.push_back(end_ns_);
    }

    double min_interval_ns_;
    double end_ns_ = 0;
    std::vector<double> edges_ns_{0};
    nlohmann::ordered_map<std::string, double> sums_;
    nlohmann::ordered_json means_ = nlohmann::ordered_json::object();
};

}  // namespace

nlohmann::ordered_json read_trace_curves(const std::filesystem::path& file, const std::string& column,
                                         double end_ns) {
    std::ifstream stream(file);
    if (!stream) return nullptr;
    TraceDownsampler downsampler(end_ns / max_interval_count);
    size_t line_number = 1;
    const auto make_format_error = [&] {
        return InputError(fmt::format("{}:{}: expected the columns start_ns,end_ns,block,...,{}",
                                      file.string(), line_number, column));
    };
    for (std::string line; std::getline(stream, line); ++line_number) {
        if (line.ends_with('\r')) line.pop_back();
        if (line_number == 1 && !line.ends_with("," + column)) throw make_format_error();
        if (line_number == 1 || line.empty()) continue;
        if (std::ranges::count(line, ',') < 3) throw make_format_error();
        const std::string_view row = line;
        const size_t first_comma = row.find(','), second_comma = row.find(',', first_comma + 1),
                     third_comma = row.find(',', second_comma + 1);
        const auto start = parse_number(row.substr(0, first_comma)),
                   value = parse_number(row.substr(row.rfind(',') + 1));
        const auto end = parse_number(row.substr(first_comma + 1, second_comma - first_comma - 1));
        if (!start || !end || !value) throw make_format_error();
        downsampler.add_row(*start, *end, line.substr(second_comma + 1, third_comma - second_comma - 1),
                            *value);
    }
    return downsampler.finish();
}

}  // namespace nearsim
