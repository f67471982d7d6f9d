#pragma once

// Protocols of the links inside a kNN engine. The address selects the operation, and the data is an array of
// the record type documented with it. "Per column" counts only the columns that have a query: the last query
// group may be partial.

#include <array>

#include "nearsim/algorithms/knn/neighbors.h"
#include "nearsim/tlm/payload.h"

namespace nearsim {

/// Controller to distance array, or to a BatchPruner in front of the array.
struct ArrayLink {
    static constexpr const char* protocol = "knn_array";
    static constexpr Address widths = 0x00;  ///< write one uint8_t per dimension: its bit-plane count
    static constexpr Address region = 0x10;  ///< write a Region: the references for subsequent scans
    static constexpr Address caps = 0x20;    ///< write one uint128 per column: the threshold cap
    /// Write each column's query as uint32_t coordinates; responds when the scan completes.
    static constexpr Address scan = 0x30;

    // A BatchPruner splits a scan into the following operations.
    static constexpr Address begin_scan = 0x40;  ///< as `scan`, but runs no batch
    static constexpr Address batch = 0x50;       ///< write a uint64_t batch index; responds after the drain
    static constexpr Address end_scan = 0x60;    ///< write one byte
    /// Write up to `lanes` prefixes, each as uint32_t words: the prefix length in bits, then a point.
    /// Supported only by BduArray.
    static constexpr Address prefixes = 0x70;
    /// Read one uint8_t per prefix: 1 if its batch may contain a neighbour.
    static constexpr Address survivors = 0x80;

    struct Region {
        Address planes;  ///< in main memory
        uint64_t first_index;
        uint64_t point_count;
        Address local_planes;      ///< in the scratchpad
        uint64_t resident_levels;  ///< leading bit levels of each batch that are in the scratchpad
        Address indices = 0;       ///< for reordered references: one uint32_t file row index each
        Address boxes = 0;         ///< for a BatchPruner: one bounding box per batch
    };
};

/// Controller to index builder. Each write responds when the operation completes.
struct IndexLink {
    static constexpr const char* protocol = "knn_index";
    static constexpr Address widths = ArrayLink::widths;
    static constexpr Address references = 0x10;  ///< write a Job: sorts, and writes planes, indices and boxes
    static constexpr Address queries = 0x20;     ///< write a Job: sorts, and writes only the indices

    struct Job {
        Address points;  ///< row-major
        uint64_t point_count;
        Address workspace;  ///< size: 2 * point_count * (point bytes + 4) + 16 KiB
        Address indices;
        Address planes = 0;
        Address boxes = 0;
    };
};

/// Dummy payload for operations that are selected by the address alone.
inline constexpr std::array<uint8_t, 1> strobe{1};

/// Array or cache to TopK.
struct CandidateLink {
    static constexpr const char* protocol = "knn_offers";
    /// Write Candidates, in order within each column. Responds when all are inserted.
    static constexpr Address candidates = 0x00;
    static constexpr Address kth_distance = 0x10;  ///< read one uint128 per column: the k-th distance

    static constexpr Address kth_entry = 0x20;  ///< read one Neighbor per column: the k-th entry, or none()

    struct Candidate {
        Neighbor entry;
        uint64_t column;
        uint64_t cycle;  ///< in which the entry is presented, relative to the transaction start
    };
};

/// Controller to TopK.
struct TopKLink {
    static constexpr const char* protocol = "knn_topk";
    static constexpr Address clear = 0x00;    ///< write one byte
    static constexpr Address entries = 0x10;  ///< read or write k Neighbors per column; none() if empty
};

/// Controller to previous-kNN cache.
struct CacheLink {
    static constexpr const char* protocol = "knn_cache";
    static constexpr Address restart = 0x00;  ///< write the reference points' Address; clears the cache
    static constexpr Address store_neighbors = 0x10;  ///< write k Neighbors per column
    static constexpr Address caps = ArrayLink::caps;
    /// Payload as for a scan; responds after TopK insertion.
    static constexpr Address seed = ArrayLink::scan;
};

/// Controller to running mean.
struct MeanLink {
    static constexpr const char* protocol = "knn_mean";
    static constexpr Address restart = 0x00;  ///< write one byte
    static constexpr Address record =
        0x10;                              ///< write one uint128 per column: the query's final k-th distance
    static constexpr Address caps = 0x20;  ///< read one uint128 per column: the threshold cap
};

/// Controller to vote unit.
struct VoteLink {
    static constexpr const char* protocol = "knn_vote";
    static constexpr Address values = 0x00;   ///< write the Address of an array of one double per reference
    static constexpr Address predict = 0x10;  ///< write k Neighbors per column; responds when done
    static constexpr Address predictions = 0x20;  ///< read one double per column
};

}  // namespace nearsim
