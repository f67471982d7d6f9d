// The host engine's scoreboard and report.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "nearsim/core/error.h"
#include "nearsim/testbench/knn/host/host_knn.h"
#include "nearsim/testbench/knn/host/reference_search.h"
#include "nearsim/testbench/scenario/verification.h"

namespace nearsim {

void HostKnn::check_matches(const std::vector<size_t>& checked) const {
    Ranks& ranks = Ranks::get_world();
    const Matrix<Match> local_matches = run_reference_search(get_references(), get_queries(), checked, k_);
    if (!ranks.is_root_rank()) return ranks.send(0, local_matches.values);
    std::vector<std::vector<Match>> shards{local_matches.values};
    for (size_t rank = 1; is_sharded() && rank < ranks.size; ++rank) shards.push_back(receive_matches(rank));
    for (size_t row = 0; row < checked.size(); ++row) {
        std::vector<Match> expected;
        for (const auto& shard : shards) std::copy_n(&shard[row * k_], k_, std::back_inserter(expected));
        std::ranges::sort(expected);
        const auto actual = matches_.row(checked[row]);
        const auto [actual_match, expected_match] = std::ranges::mismatch(actual, expected);
        if (actual_match == actual.end()) continue;
        const Dataset& reference_set = data_.references.source;
        throw CheckError(fmt::format(
            "scoreboard: query {}: rank {} is index {} at {}; the reference model gives index {} at {}",
            data_.queries.source.get_source_index(checked[row]), actual_match - actual.begin(),
            reference_set.get_source_index(actual_match->index), actual_match->distance,
            reference_set.get_source_index(expected_match->index), expected_match->distance));
    }
}

void HostKnn::score(Json& report) {
    Ranks& ranks = Ranks::get_world();
    const size_t query_count = get_row_count(get_queries()), dimensions = get_column_count(get_queries());
    std::vector<size_t> checked;
    if (ranks.is_root_rank()) {
        checked = select_items_to_verify(setting_, query_count,
                                         get_host_verification_budget(shard_starts_.back(), dimensions));
        for (size_t rank = 1; is_sharded() && rank < ranks.size; ++rank) ranks.send(rank, checked);
    } else if (is_sharded()) {
        checked = ranks.receive<size_t>(0);
    }
    if (!checked.empty()) check_matches(checked);
    if (!ranks.is_root_rank()) return ranks.send(0, std::array{search_cpu_s_});
    for (size_t rank = 1; rank < ranks.size; ++rank) search_cpu_s_ += ranks.receive<double>(rank).front();

    report["metrics"] = Json::object();
    if (!checked.empty()) {
        report["metrics"]["recall"] = 1.0;  // check_matches() verified every neighbour and its rank
        predictor_.check_predictions(data_.queries.source, k_, std::bind_front(&HostKnn::fill_votes, this));
    }
    predictor_.add_to_report(data_.queries.source, report);
    report["verification"] = {{"checked", checked.size()}, {"total", query_count}};
    report["data"] = {{"references", shard_starts_.back()},
                      {"queries", query_count},
                      {"dimensions", dimensions},
                      {"dropped_references", data_.references.source.dropped_count},
                      {"dropped_queries", data_.queries.source.dropped_count}};
    report["host"] = {{"backend", backend_names[static_cast<size_t>(backend_)]},
                      {"threads", schedule_.threads},
                      {"ranks", ranks.size},
                      {"filter_bits", 8 * packed_->get_grid().code_bytes},
                      {"search_cpu_s", search_cpu_s_},
                      {"first_query_s", first_query_s_}};
    if (query_count > 1)
        report["host"]["later_query_s"] = later_queries_s_ / static_cast<double>(query_count - 1);
}

}  // namespace nearsim
