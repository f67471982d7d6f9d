#pragma once

#include <deque>

#include "nearsim/modules/knn/links.h"
#include "nearsim/modules/knn/shape.h"
#include "nearsim/tlm/target.h"

namespace nearsim {

/// One insertion sorter per column. Each accepts one candidate per cycle and compares it with all k slots in
/// parallel.
class TopK : public Block {
public:
    struct Config {
        KnnShape shape;
        unsigned insert_latency = 0;

        void declare(Parameters& parameters);
    };

    TopK(const sc_core::sc_module_name& name, const Config& config, const Context& context);

    Bill inventory() const override;
    Bill critical_path() const override;

private:
    Config config_;
    KnnWidths widths_{config_.shape};

public:
    Target control;
    Target in;
    Action comparisons{*this,
                       "compare",
                       "Compare a candidate with all k slots",
                       {{"comparator", widths_.k, widths_.entry}, {"gate", 2 * widths_.k * widths_.index}}};
    Action moves{
        *this, "move", "Write one slot", {{"register_bit", widths_.entry}, {"mux_bit", widths_.entry}}};

protected:
    virtual Tick serve_control(Payload& payload, Tick start);
    virtual Tick insert_candidates(std::span<const CandidateLink::Candidate> candidates, Tick start);
    const std::vector<NeighborList>& get_lists() const { return lists_; }

private:
    struct SlotProbes {
        SlotProbes(Block& block, const std::string& scope, const KnnShape& shape);
        Probe distance, index, valid, occupied;
    };

    Tick serve_candidate_link(Payload& payload, Tick start);
    void update_probes(size_t column, size_t first_slot, Tick time);

    std::vector<NeighborList> lists_;
    std::deque<SlotProbes> slot_probes_;
};

}  // namespace nearsim
