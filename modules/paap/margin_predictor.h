#pragma once

#include "nearsim/core/members.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

class Parameters;

/// Link to a margin predictor. An operation starts on a clock edge, and a write completes when it is done.
struct MarginLink {
    static constexpr const char* protocol = "margin_predictor";
    /// Write a uint32_t, in 1 cycle: the minimum accepted margin. Initially 0.
    static constexpr Address threshold = 0x00;
    static constexpr Address scores = 0x10;    ///< write an int32_t for each class, in classes + 1 cycles
    static constexpr Address decision = 0x20;  ///< read the last scores' Decision, with zero latency

    struct Decision {
        uint32_t best_class;  ///< the class with the highest score; the lowest index on a tie
        uint32_t margin;      ///< highest minus second-highest score (INT32_MIN if there is one class)
        uint32_t accepted;    ///< 1 if the margin is at least the threshold
    };
};

/// Finds the class with the highest crossbar score and accepts it if its margin reaches the threshold. It
/// reads one score per cycle, keeping the top two, then subtracts and compares in one more cycle.
class MarginPredictor : public Block {
public:
    struct Config {
        size_t classes = 10;

        void declare(Parameters& parameters);
    };

    MarginPredictor(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override {
        return {{"register_bit"}, {"adder", 1, 32}, {"comparator", 1, 32}};
    }

    Target in;

protected:
    virtual Tick handle_transaction(Payload& payload, Tick start);
    const MarginLink::Decision& get_last_decision() const { return decision_; }

private:
    Tick evaluate_scores(std::span<const int32_t> scores, Tick start);

    size_t classes_;
    uint32_t threshold_ = 0;
    MarginLink::Decision decision_{};
    Tick busy_until_ = 0;
    double state_bits_ = 64.0 + ceil_log2(classes_);
    Bill top_two_logic_{{"comparator", 2, 32}, {"mux_bit", state_bits_ + 32}, {"register_bit", state_bits_}};
    Bill threshold_logic_{{"adder", 1, 32}, {"comparator", 1, 32}, {"register_bit", 33}};

    Action ranks_{*this, "rank", "Compare a score with the best two", top_two_logic_};
    Action decisions_{*this, "decide", "Compare the margin with the threshold", threshold_logic_};
    Probe winner_probe_{*this, "winner", 16, "The best class so far"};
    Probe margin_probe_{*this, "margin", 32, "Highest minus second-highest score, after the last score"};
    Probe accepted_probe_{*this, "accepted", 1, "1 if the margin is at least the threshold"};
};

}  // namespace nearsim
