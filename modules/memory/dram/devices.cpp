#include "nearsim/modules/memory/dram/devices.h"

namespace nearsim::dram {

Devices::Devices(const Config& config)
    : timings_(config.timings),
      close_page_(config.policy.page == PagePolicy::closed),
      banks_per_rank_(config.organisation.get_banks_per_rank()),
      banks_(config.organisation.get_banks_per_channel()),
      active_times_(config.organisation.ranks),
      refresh_spacing_(timings_.refi / config.organisation.ranks),
      next_refresh_cycle_(refresh_spacing_) {
    for (uint32_t bank = 0; bank < banks_.size(); ++bank) {
        banks_[bank].rank = bank / banks_per_rank_;
        banks_[bank].group = bank / config.organisation.banks_per_group;
    }
    const Cycle burst = config.organisation.get_burst_cycles();
    const Cycle read_end = timings_.cl + burst, write_end = timings_.cwl + burst;
    data_delay_ = {read_end, write_end};
    recovery_ = {timings_.rtp, write_end + timings_.wr};

    // The bus is idle for one cycle after a read, and the write preamble takes another.
    const Cycle turnaround = read_end + 2 - timings_.cwl;
    const ColumnGap read_to_read{std::max(burst, timings_.ccd_l), std::max(burst, timings_.ccd_s),
                                 burst + timings_.rtrs};
    // The controller drives all write data, so a rank switch needs no bus turnaround.
    const ColumnGap write_to_write{read_to_read.same_group, read_to_read.same_rank, burst};
    const ColumnGap read_to_write{std::max(turnaround, timings_.ccd_l), std::max(turnaround, timings_.ccd_s),
                                  std::max(turnaround, read_end + timings_.rtrs - timings_.cwl)};
    const ColumnGap write_to_read{std::max(write_end + timings_.wtr_l, timings_.ccd_l),
                                  std::max(write_end + timings_.wtr_s, timings_.ccd_s),
                                  write_end + timings_.rtrs - timings_.cl};
    gaps_ = {{{read_to_read, read_to_write}, {write_to_read, write_to_write}}};
}

uint32_t Devices::pop_next_refresh_rank() {
    const uint32_t rank = next_refresh_rank_;
    next_refresh_rank_ = (rank + 1) % active_times_.size();
    next_refresh_cycle_ += refresh_spacing_;
    return rank;
}

void Devices::refresh_rank(uint32_t rank, Cycle cycle) {
    for (BankState& bank : get_rank_banks(rank)) delay_until(bank.next_activate, cycle + timings_.rfc);
    ++activity_.refreshes;
}

void Devices::skip_idle_refreshes(Cycle until) {
    const auto ranks = static_cast<Cycle>(active_times_.size());
    const Cycle rounds = (until - next_refresh_cycle_) / (ranks * refresh_spacing_) - 1;
    if (rounds <= 0 || std::ranges::any_of(active_times_, &ActiveTime::has_open_row)) return;
    next_refresh_cycle_ += rounds * ranks * refresh_spacing_;
    activity_.refreshes += rounds * ranks;
}

void Devices::add_activity(Activity& sum, Cycle now) const {
    sum.activates += activity_.activates;
    sum.reads += activity_.reads;
    sum.writes += activity_.writes;
    sum.refreshes += activity_.refreshes;
    sum.row_hits += activity_.row_hits;
    for (const ActiveTime& rank : active_times_) sum.active_cycles += rank.get_total_cycles(now);
}

}  // namespace nearsim::dram
