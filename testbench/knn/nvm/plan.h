#pragma once

#include "nearsim/algorithms/knn/vote.h"
#include "nearsim/algorithms/knn_store/example_store.h"
#include "nearsim/core/parameters.h"
#include "nearsim/testbench/classify/class_labels.h"

namespace nearsim {

/// The keys of `pipeline: knn_nvm` that select the trials to run.
struct NvmPlan {
    enum class Experiment { pairs, incremental };

    struct Policy {
        StoragePolicy storage = StoragePolicy::random;
        unsigned bits = 8;
        unsigned k = 0;
        std::vector<double> capacities;

        void declare(Parameters& parameters);
    };
    /// A storage policy at one size.
    struct Design {
        SlotFormat format;
        unsigned k;
        uint64_t size;  ///< as in the scenario: examples per class (pairs) or bytes (incremental)
        uint64_t capacity;

        const char* get_storage_name() const {
            return format.storage == StoragePolicy::random ? "random" : "prototypes";
        }
        size_t get_class_quota(size_t class_count) const {
            return capacity / format.get_slot_bytes() / class_count;
        }
    };
    /// Classes in learning order. A pair is a sequence of length 2.
    struct Sequence {
        std::string csv_cells;  ///< identifies the sequence in the CSV files
        std::vector<uint32_t> classes;
        bool shuffled = false;  ///< reshuffled for each repeat
    };

    void declare(Parameters& parameters);
    bool is_pairs_experiment() const { return experiment == Experiment::pairs; }
    std::vector<Design> make_designs(size_t dimensions) const;
    /// `keys` is the scenario node, used for the source locations of errors.
    std::vector<Sequence> make_sequences(const ClassLabels& labels, const Node& keys) const;

    Experiment experiment = Experiment::pairs;
    unsigned repeats = 10;
    unsigned k = 5;
    VoteWeights weights = VoteWeights::uniform;
    std::vector<double> sample_sizes{5, 20, 100};
    std::vector<double> capacities{128 << 10, 512 << 10};
    Node classes = Node::make_list();
    Node class_orders = Node::make_list({Node::make_scalar("sorted")});
    std::vector<Policy> policies{1};
};

}  // namespace nearsim
