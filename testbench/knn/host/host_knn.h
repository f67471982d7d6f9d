#pragma once

#include "nearsim/algorithms/host_knn/brute_force.h"
#include "nearsim/testbench/knn/knn_data.h"
#include "nearsim/testbench/knn/predict/predictor.h"
#include "nearsim/testbench/ranks.h"

namespace nearsim {

/// `engine: host`: exact brute-force kNN on the host CPU, using threads or MPI ranks.
class HostKnn : public HostRunner {
public:
    /// All arguments are owned by the workload and must outlive this object.
    HostKnn(const Workload::Setting& setting, KnnData& data, Predictor& predictor, const unsigned& k)
        : setting_(setting), data_(data), predictor_(predictor), k_(k) {}

    /// Declares the keys of the `host:` section.
    void declare(Parameters& parameters);

    void load() override;
    void prepare() override;
    void run() override;
    void write(ResultFiles& files) const override;
    void score(Json& report) override;

private:
    enum class Backend { automatic, sequential, omp_loops, omp_tasks, mpi };
    static inline const std::vector<std::string> backend_names{"auto", "sequential", "omp_loops", "omp_tasks",
                                                               "mpi"};
    enum class Split { queries, references };

    bool is_sharded() const { return split_ == Split::references && Ranks::get_world().size > 1; }
    const Points& get_references() const { return data_.references.source.features; }
    const Points& get_queries() const { return data_.queries.source.features; }

    void gather_reference_metadata();
    void process_queries(RowRange query_range);
    void fill_votes(size_t query, std::span<NeighborVote> votes) const;
    std::vector<Match> receive_matches(size_t rank) const;
    void check_matches(const std::vector<size_t>& checked) const;

    const Workload::Setting& setting_;
    KnnData& data_;
    Predictor& predictor_;
    const unsigned& k_;
    Backend backend_ = Backend::automatic;
    Split split_ = Split::queries;

    Schedule schedule_;
    std::optional<PackedReferences> packed_;
    std::vector<size_t> shard_starts_;  ///< first row of each rank, followed by the total row count
    Matrix<Match> matches_;
    double first_query_s_ = 0, later_queries_s_ = 0, search_cpu_s_ = 0;
};

}  // namespace nearsim
