#include "nearsim/testbench/knn/host/host_knn.h"

#include <omp.h>

#include <algorithm>
#include <ctime>

#include "nearsim/testbench/knn/neighbors_file.h"

namespace nearsim {

void HostKnn::declare(Parameters& parameters) {
    parameters.choice("backend", backend_, backend_names,
                      "Parallelisation back end; auto selects mpi under mpirun, otherwise omp_loops");
    parameters.choice("split", split_, {"queries", "references"},
                      "Data partitioned across MPI ranks; with references, each rank loads only its shard");
}

void HostKnn::load() {
    const Ranks& ranks = Ranks::get_world();
    if (backend_ == Backend::automatic) backend_ = ranks.size > 1 ? Backend::mpi : Backend::omp_loops;
    if (ranks.size > 1 && backend_ != Backend::mpi)
        setting_.keys.nearest("host.backend")
            .fail(fmt::format("host.backend must be mpi or auto when running on {} MPI ranks", ranks.size));
    if (backend_ == Backend::omp_loops || backend_ == Backend::omp_tasks)
        schedule_.threads = omp_get_max_threads();
    if (backend_ == Backend::omp_tasks) schedule_.kind = Schedule::Kind::tasks;

    data_.load(setting_, predictor_.get_label_kind(),
               is_sharded() ? RowPartition{ranks.rank, ranks.size} : RowPartition{});
    shard_starts_ = {0, get_row_count(get_references())};
    if (is_sharded()) gather_reference_metadata();
    if (ranks.is_root_rank())
        check_neighbor_count(setting_, k_, shard_starts_.back(), get_row_count(get_queries()));
}

/// The root rank gathers the positions and labels of all references, but not their coordinates.
void HostKnn::gather_reference_metadata() {
    Ranks& ranks = Ranks::get_world();
    Dataset& local_references = data_.references.source;
    std::vector<uint32_t> positions(local_references.get_row_count());
    for (size_t row = 0; row < positions.size(); ++row)
        positions[row] = local_references.get_source_index(row);
    if (!ranks.is_root_rank()) {
        std::string labels;
        for (const std::string& label : local_references.labels) labels.append(label).push_back('\0');
        ranks.send(0, positions);
        ranks.send(0, local_references.targets);
        ranks.send(0, labels);
        return ranks.send(0, std::array{local_references.dropped_count});
    }
    for (size_t rank = 1; rank < ranks.size; ++rank) {
        positions.append_range(ranks.receive<uint32_t>(rank));
        local_references.targets.append_range(ranks.receive<double>(rank));
        const std::vector<char> labels = ranks.receive<char>(rank);
        for (size_t offset = 0; offset < labels.size(); offset += local_references.labels.back().size() + 1)
            local_references.labels.emplace_back(&labels[offset]);
        local_references.dropped_count += ranks.receive<size_t>(rank).front();
        shard_starts_.push_back(positions.size());
    }
    local_references.source_indices = std::move(positions);
}

void HostKnn::prepare() {
    packed_.emplace(get_references(), get_queries(), schedule_.threads);
    if (Ranks::get_world().is_root_rank()) predictor_.set_references(data_.references.source);
    Ranks::get_world().barrier();
}

void HostKnn::run() {
    const double start = omp_get_wtime();
    process_queries({0, 1});
    first_query_s_ = omp_get_wtime() - start;
    process_queries({1, get_row_count(get_queries())});
    later_queries_s_ = omp_get_wtime() - start - first_query_s_;
}

void HostKnn::process_queries(RowRange query_range) {
    Ranks& ranks = Ranks::get_world();
    // The root rank processes the last part, which is never empty.
    const RowRange local_range =
        is_sharded() ? query_range
                     : query_range.get_part((ranks.rank + ranks.size - 1) % ranks.size, ranks.size);
    const std::clock_t start = std::clock();
    Matrix<Match> local_matches = find_nearest_matches(*packed_, get_queries(), local_range, k_, schedule_);
    search_cpu_s_ += static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    if (!ranks.is_root_rank()) return ranks.send(0, local_matches.values);

    matches_.columns = k_;
    for (size_t rank = 1; rank < ranks.size; ++rank) {
        const std::vector<Match> remote_matches = receive_matches(rank);
        is_sharded() ? merge_matches(local_matches, remote_matches)
                     : matches_.values.append_range(remote_matches);
    }
    matches_.values.append_range(local_matches.values);
    std::vector<NeighborVote> votes(k_);
    for (size_t query = query_range.first; query < query_range.end; ++query) {
        if (std::isinf(matches_.row(query).back().distance))
            setting_.keys.nearest("data").fail(
                "squared distances overflow a double; rescale the coordinates");
        if (!predictor_.has_predictions()) continue;
        fill_votes(query, votes);
        predictor_.predictions.push_back(compute_prediction(predictor_.task, predictor_.weights, votes));
    }
}

std::vector<Match> HostKnn::receive_matches(size_t rank) const {
    std::vector<Match> matches = Ranks::get_world().receive<Match>(rank);
    for (Match& match : matches) match.index += is_sharded() && match != Match{} ? shard_starts_[rank] : 0;
    return matches;
}

void HostKnn::fill_votes(size_t query, std::span<NeighborVote> votes) const {
    std::ranges::transform(matches_.row(query), votes.begin(), [&](const Match& match) {
        return NeighborVote{predictor_.values[match.index], match.distance};
    });
}

void HostKnn::write(ResultFiles& files) const {
    NeighborsFile file(files);
    for (size_t query = 0; query < matches_.rows(); ++query) {
        for (size_t rank = 0; const Match& match : matches_.row(query)) {
            file.write_row(data_.queries.source.get_source_index(query), rank++,
                           data_.references.source.get_source_index(match.index), match.distance, true);
        }
    }
    file.close();
    predictor_.write(files, data_.queries.source);
}

}  // namespace nearsim
