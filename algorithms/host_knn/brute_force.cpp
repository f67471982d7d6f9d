#include "nearsim/algorithms/host_knn/brute_force.h"

#include <algorithm>
#include <exception>

#include "nearsim/algorithms/host_knn/kernels.h"
#include "nearsim/algorithms/integers.h"

namespace nearsim {
namespace {

template <class Work>
void run_work_items(size_t item_count, Schedule schedule, const Work& work) {
    const size_t threads = std::min(schedule.threads, item_count);
    if (threads <= 1) {
        for (size_t item = 0; item < item_count; ++item) work(item);
        return;
    }
    std::exception_ptr exception;
    const auto run_catching = [&](size_t item) {
        try {
            work(item);
        } catch (...) {
#pragma omp critical
            exception = std::current_exception();
        }
    };
    if (schedule.kind == Schedule::Kind::loops) {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
        for (size_t item = 0; item < item_count; ++item) run_catching(item);
    } else {
#pragma omp parallel num_threads(threads)
#pragma omp single
        for (size_t item = 0; item < item_count; ++item) {
#pragma omp task firstprivate(item)
            run_catching(item);
        }
    }
    if (exception) std::rethrow_exception(exception);
}

}  // namespace

Matrix<Match> find_nearest_matches(const PackedReferences& references, const Points& queries,
                                   RowRange query_range, size_t k, Schedule schedule) {
    const size_t words = references.get_grid().get_word_count();
    // For a search this small, thread start-up costs more than it saves.
    if (static_cast<double>(query_range.size()) * references.size() * words < 1 << 20) schedule.threads = 1;
    // The queries of a chunk share each reference tile, and must fit in the cache together with it.
    const size_t chunk_rows = std::clamp<size_t>((512 << 10) / (4 * words + k), 8 * group_rows, 512);
    const size_t chunks = std::min(round_up(ceil_div(query_range.size(), chunk_rows), schedule.threads),
                                   ceil_div(query_range.size(), 4 * group_rows));
    // With more threads than query chunks, the references are also split into slices.
    const size_t slices = std::max<size_t>(1, schedule.threads / std::max<size_t>(chunks, 1));

    std::vector<Matrix<Match>> slice_matches(slices);
    for (Matrix<Match>& matches : slice_matches) matches = {query_range.size(), k};
    run_work_items(chunks * slices, schedule, [&](size_t item) {
        const RowRange chunk = query_range.get_part(item / slices, chunks, group_rows);
        const RowRange slice = RowRange{0, references.size()}.get_part(item % slices, slices, panel_rows);
        references.search(queries, chunk, slice, k,
                          slice_matches[item % slices].row(chunk.first - query_range.first).data());
    });
    for (size_t slice = 1; slice < slices; ++slice)
        merge_matches(slice_matches[0], slice_matches[slice].values);
    return std::move(slice_matches[0]);
}

Matrix<Match> find_nearest_matches(const Points& references, const Points& queries, size_t k) {
    return find_nearest_matches(PackedReferences(references, queries), queries, {0, get_row_count(queries)},
                                k);
}

void merge_matches(Matrix<Match>& matches, std::span<const Match> other_matches) {
    const size_t k = matches.columns;
    std::vector<Match> merged(2 * k);
    for (size_t row = 0; row < matches.rows(); ++row) {
        std::ranges::merge(matches.row(row), other_matches.subspan(row * k, k), merged.begin());
        std::copy_n(merged.begin(), k, matches.row(row).begin());
    }
}

}  // namespace nearsim
