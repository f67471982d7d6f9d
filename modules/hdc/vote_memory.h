#pragma once

#include <optional>

#include "nearsim/modules/hdc/distri_shape.h"
#include "nearsim/modules/hdc/stage.h"

namespace nearsim {

/// DistriHD's distributed associative memory and its vote counters. Input: one uint32_t address per table.
/// Output: one int32_t vote count per class. There is one bank per row and lane; each looks up one address
/// per cycle.
class VoteMemory : public Stage {
public:
    struct Config {
        DistriShape shape;
        unsigned lanes = 4;

        void declare(Parameters& parameters);
    };
    /// Pipeline stages: read the address, read the table. A sparse table adds one for its mask and rank.
    static constexpr uint64_t latency = 2;

    VoteMemory(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill critical_path() const override;

    Counter updates{*this, "updates", "Samples that changed the weights"};

protected:
    const VoteTables& get_vote_tables() const { return model_.get_tables(); }

private:
    SampleResult process_sample(Command command, const Payload& input) override;
    Bill get_logic_inventory() const override;
    void update_probes(Command command, const Payload& input, Tick begin) override;
    Tick handle_control_command(Command command, Payload& payload, Tick begin) override;
    void before_transfer() override;
    void after_load(const ModelMemory& memory) override;

    std::span<const uint32_t> get_addresses(const Payload& input, const TableShape& shape) const;
    uint64_t count_votes();
    uint64_t accumulate_counts(const Payload& input, size_t label);
    uint64_t adapt_weights(const Payload& input, size_t label);
    uint64_t select_patterns(std::span<uint32_t> selected_patterns);
    uint64_t reset_training();
    [[noreturn]] void throw_counts_unavailable() const;
    Bill get_training_logic() const;
    Item get_rank_adder() const;
    Bill get_ranking_logic() const;

    DistriShape shape_;
    const TableShape& tables_ = shape_.tables;
    unsigned lanes_;
    uint64_t banks_ = lanes_ * tables_.rows;
    uint64_t steps_ = ceil_div(tables_.patterns, lanes_);
    OnesCounter counter_{lanes_, ceil_log2(tables_.patterns + 1)};
    double count_bits_ = shape_.count_bits;

    ModelMemory &table_memory_, &mask_, &ranks_;
    BankedSram weight_memory_, count_memory_;
    OnlineTables model_{tables_};
    std::optional<AddressCounts> counts_;
    bool masked_ = false;       ///< set from a mask load until training changes the tables
    bool model_dirty_ = false;  ///< `model_` has changes that are not yet in `table_memory_`
    std::vector<int32_t> votes_;

    Action pattern_votes_{*this,
                          "ballot",
                          "AND the table bits of one pattern for one class",
                          {{"gate", 2.0 * static_cast<double>(tables_.rows)}, {"register_bit"}}};
    Action count_updates_{*this, "tally", "Add one cycle's votes to a class's vote count",
                          counter_.get_per_cycle_items()};
    Action rank_lookups_{*this, "rank", "Look up an address in a sparse table", get_ranking_logic()};
    Action compares_{*this,
                     "compare",
                     "Compare to find the runner-up class or the best pattern",
                     {{"comparator", 1, 32}, {"register_bit", 32}}};
    Action weight_updates_{*this, "nudge", "Update a weight", {{"adder", 1, 8}}};
    Action increments_{*this, "increment", "Increment a count", {{"adder", 1, count_bits_}}};
    Action scores_{*this,
                   "score",
                   "Score a count: a logarithm lookup and a multiplication",
                   {{"sram_read", 1, 2048}, {"multiplier", 1, 32}, {"adder", 2, 32}}};
    std::deque<Probe> vote_probes_;
};

}  // namespace nearsim
