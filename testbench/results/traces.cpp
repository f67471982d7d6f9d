#include "nearsim/testbench/results/traces.h"

namespace nearsim {

TraceWriter::TraceWriter(ResultDirectory& directory, const TraceOptions& options,
                         const std::vector<Account>& accounts)
    : options_(options),
      accounts_(accounts),
      timing_(directory.register_output_file("timing.csv")),
      energy_(directory.register_output_file("energy.csv")),
      written_(accounts.size()) {
    timing_.print("start_ns,end_ns,block,busy_ns,utilisation\n");
    energy_.print("start_ns,end_ns,block,dynamic_pj,leakage_pj,power_mw\n");
}

void TraceWriter::write_interval(Tick now) {
    const auto to_ns = [](Tick time) { return static_cast<double>(time) / 1e3; };
    const double length_ns = to_ns(now - interval_start_);
    const std::string interval = fmt::format("{},{}", to_ns(interval_start_), to_ns(now));
    for (size_t i = 0; i < accounts_.size(); ++i) {
        const Block& block = accounts_[i].block;
        const Energy total = accounts_[i].energy(now);
        const Energy interval_energy{total.dynamic_pj - written_[i].energy.dynamic_pj,
                                     total.leakage_pj - written_[i].energy.leakage_pj};
        // `busy` can include work that ends after `now`. The excess carries over to the next interval.
        const Tick busy = std::min(block.busy - written_[i].busy, now - interval_start_);
        timing_.print("{},{},{},{:.6g}\n", interval, block.name(), to_ns(busy), to_ns(busy) / length_ns);
        energy_.print("{},{},{:.12g},{:.12g},{:.6g}\n", interval, block.name(), interval_energy.dynamic_pj,
                      interval_energy.leakage_pj, interval_energy.total_pj() / length_ns);
        written_[i] = {written_[i].busy + busy, total};
    }
    interval_start_ = now;
    const Tick length =
        options_.interval_ns > 0 ? std::llround(1e3 * options_.interval_ns) : now / options_.resolution;
    next_sample_time_ = now + std::max<Tick>(length, 1);
}

void TraceWriter::close(Tick now) {
    if (now > interval_start_) write_interval(now);
    timing_.close();
    energy_.close();
}

}  // namespace nearsim
