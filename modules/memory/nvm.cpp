#include "nearsim/modules/memory/nvm.h"

#include "nearsim/core/registry.h"
#include "nearsim/modules/gates.h"

namespace nearsim {
namespace {

const auto nvm_type = register_block<Nvm>("nvm", "memory", "Embedded flash, MRAM or ReRAM, with wear");

/// The technology table gives the cost of a 64-bit access. A wider word uses several arrays in parallel.
Bill make_word_bill(const Nvm::Config& config, const char* suffix) {
    return {{config.cell + suffix, config.width / 8.0}};
}

/// DMI is disabled for flash, because DMI writes would bypass the tracking of programmed words.
Memory::Access get_effective_access(const Nvm::Config& config) {
    return {config.access.read_only, config.access.dmi && !config.erase};
}

Bill make_erase_bill(const Nvm::Config& config) {
    if (!config.erase) return {};
    return {{config.cell + "_erase", config.block / 8.0}};
}

}  // namespace

void Nvm::Config::declare(Parameters& parameters) {
    parameters.text(
        "cell", cell,
        "Cell type; selects the technology table rows CELL, CELL_read, CELL_write and CELL_erase");
    parameters.number("size", size, {0, 0x1p34}, "B", "Capacity; 0 sizes the memory to the workload");
    parameters.import_optional("needed_bytes", needed_bytes);
    parameters.number("width", width, {1, 8192}, "B", "Word width");
    parameters.number("block", block, {1, 1 << 20}, "B", "Block size for erasing and wear tracking");
    parameters.rule("block", [this] { return block % width == 0; }, "must be a multiple of 'width'");
    parameters.flag("erase", erase, "Flash behaviour: overwriting a word requires erasing its block");
    parameters.number("read_time", read_time, {0, 1e9}, "ps",
                      "Read time per word; 0 uses the technology table");
    parameters.number("write_time", write_time, {0, 1e10}, "ps",
                      "Write time per word; 0 uses the technology table");
    parameters.number("erase_time", erase_time, {0, 1e12}, "ps",
                      "Erase time per block; 0 uses the technology table");
    parameters.number("endurance", endurance, {1, 1e18}, "",
                      "Write cycles (for flash, erase cycles) before a cell wears out");
    access.declare(parameters);
    parameters.export_value("size", size);
}

Nvm::Nvm(const sc_core::sc_module_name& name, const Config& config, const Context& context)
    : Memory(name, context, config.get_capacity(), get_effective_access(config), {.step = {}, .depth = 4}),
      word_reads(*this, "word_read", "Read a word", make_word_bill(config, "_read")),
      word_writes(*this, "word_write", "Write a word", make_word_bill(config, "_write")),
      erases(*this, "erase", "Erase a block", make_erase_bill(config)),
      config_(config),
      read_cycles_(compute_cycles(config.read_time, "_read")),
      write_cycles_(compute_cycles(config.write_time, "_write")),
      erase_cycles_(config.erase ? compute_cycles(config.erase_time, "_erase") : 0),
      wear_(config.block / config.width, config.erase) {}

uint64_t Nvm::compute_cycles(Tick configured_time, const char* suffix) const {
    if (configured_time != 0) return clock().cycles(configured_time);
    return compute_delay_cycles(*this, {{config_.cell + suffix}});
}

Nvm::WordRange Nvm::get_word_range(Address address, uint64_t bytes) const {
    const uint64_t first = address / config_.width;
    return {first, ceil_div(address + bytes, config_.width) - first};
}

Tick Nvm::time_access(Address address, uint64_t bytes, bool write, Tick start) {
    const WordRange words = get_word_range(address, bytes);
    const Wear::OperationCounts operations =
        write ? wear_.write(words.first, words.count) : Wear::OperationCounts{.reads = words.count};
    word_reads += operations.reads;
    word_writes += operations.programs;
    erases += operations.erases;

    const Tick arrival = clock().edge(start), begin = std::max(arrival, busy_until_);
    wait_cycles += clock().cycles(begin - arrival);
    const uint64_t cycles = operations.reads * read_cycles_ + operations.programs * write_cycles_ +
                            operations.erases * erase_cycles_;
    // A word merged into a pending block rewrite still takes one cycle to reach the buffer.
    return busy_until_ = work(begin, std::max(cycles, words.count));
}

std::optional<Tick> Nvm::time_bulk_access(uint64_t bytes, bool write, uint64_t count) {
    if (write) return std::nullopt;
    const uint64_t words = ceil_div(bytes, config_.width);
    word_reads += words * count;
    busy += clock().ticks(words * count * read_cycles_);
    return clock().ticks(words * read_cycles_);
}

void Nvm::on_preload(Address address, uint64_t bytes) {
    const WordRange words = get_word_range(address, bytes);
    wear_.preload(words.first, words.count);
}

void Nvm::reset_wear() {
    wear_ = Wear(config_.block / config_.width, config_.erase);
    wear_was_reset_ = true;
}

double Nvm::peak_gb_s() const {
    return 1e3 * config_.width / static_cast<double>(clock().ticks(read_cycles_));
}

std::vector<Metric> Nvm::get_metrics(Tick elapsed) const {
    std::vector<Metric> metrics = Memory::get_metrics(elapsed);
    if (wear_was_reset_) return metrics;
    const auto max_wear = static_cast<double>(wear_.get_max_wear());
    metrics.push_back({"highest_wear", max_wear});
    metrics.push_back({"blocks_worn", static_cast<double>(wear_.get_worn_block_count())});
    if (max_wear == 0) return metrics;
    // Lifetime until the first block wears out, if the run repeats back to back.
    const double runs = config_.endurance / max_wear;
    metrics.push_back({"lifetime_runs", runs});
    metrics.push_back({"lifetime_s", runs * 1e-12 * static_cast<double>(elapsed)});
    return metrics;
}

}  // namespace nearsim
