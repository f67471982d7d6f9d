#pragma once

#include "nearsim/algorithms/knn/quantise.h"
#include "nearsim/testbench/knn/point_set.h"
#include "nearsim/testbench/scenario/data_source.h"
#include "nearsim/testbench/scenario/pipeline.h"

namespace nearsim {

/// A user-specified bounding box for quantisation (`data.range`).
struct QuantisationRange {
    std::vector<double> low{0};
    std::vector<double> high{1};

    void declare(Parameters& parameters);
    Extent to_extent(const Extent& data, const Node& location) const;
};

/// Returns a quantiser over `range` if given, otherwise over `extent`.
Quantiser make_quantiser(const Extent& extent, const std::optional<QuantisationRange>& range, unsigned bits,
                         const Workload::Setting& setting);

/// The `data:` section of `pipeline: knn`, and the points loaded from it.
class KnnData {
public:
    void declare(Parameters& parameters);
    /// Loads `references.source` and `queries.source`. `share` applies only to the references.
    void load(const Workload::Setting& setting, Labels labels, RowPartition share = {});
    /// Quantises both point sets, and returns the scale in quantisation steps per data unit.
    double quantise(unsigned bits, const Workload::Setting& setting);

    PointSet references;
    PointSet queries;

private:
    struct Source : DataSource {
        void declare(Parameters& parameters);
    };
    struct QuerySource : Source {
        QuerySource() { default_frame = 1; }

        bool labelled = true;

        void declare(Parameters& parameters);
    };

    Source reference_source_;
    QuerySource query_source_;
    std::optional<QuantisationRange> range_;
};

/// Rejects a k that is 0, exceeds the number of references, or exceeds the size limits.
void check_neighbor_count(const Workload::Setting& setting, uint64_t k, size_t references, size_t queries);

}  // namespace nearsim
