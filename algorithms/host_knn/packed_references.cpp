#include "nearsim/algorithms/host_knn/packed_references.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "nearsim/algorithms/host_knn/kernels.h"
#include "nearsim/algorithms/integers.h"

namespace nearsim {
PackedReferences::PackedReferences(const Points& references, const Points& queries, size_t threads)
    : points_(references), grid_(references, queries) {
    const size_t words = grid_.get_word_count(), rows = size();
    panels_ = hwy::AllocateAligned<int32_t>(round_up(rows + 1, panel_rows) * (words + 1));
    if (!panels_) throw std::bad_alloc();
    bool exact = true;
    double error = 0;
#pragma omp parallel num_threads(threads) reduction(&& : exact) \
    reduction(max : error) if (rows * words > 1 << 18)
    {
        std::vector<int32_t> codes(panel_rows * words);
        std::array<EncodingInfo, panel_rows> encoding_info;
#pragma omp for schedule(static)
        for (size_t first = 0; first < rows; first += panel_rows) {
            const size_t count = std::min(panel_rows, rows - first);
            encode_rows(grid_, points_, first, CodeRole::reference, std::span(encoding_info).first(count),
                        codes.data());
            std::fill(codes.data() + count * words, codes.data() + codes.size(), 0);
            int32_t* panel = panels_.get() + first * (words + 1);
            // An empty lane scores below any minimum score.
            std::fill_n(panel, panel_rows, INT32_MIN);
            for (size_t lane = 0; lane < count; ++lane) {
                panel[lane] = -encoding_info[lane].norm;
                exact = exact && encoding_info[lane].is_exact;
                error = std::max(error, encoding_info[lane].squared_error);
            }
            for (size_t word = 0; word < words; ++word) {
                panel += panel_rows;
                for (size_t lane = 0; lane < panel_rows; ++lane) panel[lane] = codes[lane * words + word];
            }
        }
    }
    is_exact_ = exact;
    max_error_ = std::sqrt(error);
}

}  // namespace nearsim
