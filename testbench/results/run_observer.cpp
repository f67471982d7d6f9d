#include "nearsim/testbench/results/run_observer.h"

#include "nearsim/cosim/transactor.h"
#include "nearsim/testbench/results/interrupt.h"
#include "nearsim/testbench/results/viewer_files.h"
#include "nearsim/testbench/system/system.h"

namespace nearsim {

RunObserver::RunObserver(const Scenario& scenario, bool with_waveform) : scenario_(scenario) {
    recording_ = with_waveform;
}

void RunObserver::run_simulation(System& system, ResultDirectory& directory) {
    const InterruptGuard guard;
    first_accelerator_ = system.blocks[scenario_.jobs.front().controller].get();
    for (const Scenario::Job& job : scenario_.jobs)
        accelerator_progress_[system.blocks[job.controller].get()] = {};
    traces_.emplace(directory, scenario_.traces, system.accounts);
    if (recording_) open_waveform(system, directory);
    if (scenario_.links.record) {
        transaction_file_.emplace(directory.register_output_file("transactions.json"));
        recorder_.emplace(transaction_file_->get_stream(), scenario_.links.record_limit);
    }
    for (Transactor* rtl : system.get_transactors())
        rtl->export_vectors(
            [&directory](const std::string& name) { return directory.register_output_file(name); });
    progress_.emplace("simulating");
    try {
        system.simulate(recorder_ ? &*recorder_ : nullptr);
    } catch (const Divergence& divergence) {
        // With timing=lt the mismatch time can be ahead of the kernel time (temporal decoupling).
        close(directory,
              std::max(get_kernel_time(), divergence.failure_time + first_accelerator_->clock().period));
        throw CheckError(divergence.what() + write_divergence(directory, divergence));
    } catch (...) {
        close(directory, get_kernel_time());
        throw;
    }
    close(directory, get_kernel_time());
    InterruptGuard::throw_if_interrupted();
}

void RunObserver::open_waveform(const System& system, ResultDirectory& directory) {
    std::vector<Block*> blocks;
    blocks.reserve(system.accounts.size());
    for (const Account& account : system.accounts) blocks.push_back(&account.block);
    const WaveformOptions& window = scenario_.waveform;
    check_waveform_options(window, blocks);
    waveform_path_ = directory.register_output_file("wave.vcd");
    waveform_.emplace(waveform_path_, blocks, first_accelerator_->clock(), window);
    if (window.to_ns > 0) waveform_->end_time = std::llround(1e3 * window.to_ns);
    if (window.first_query == 0) open_window(0);
}

void RunObserver::open_window(Tick now) {
    trace_start_time_ = waveform_->start_time =
        std::max<Tick>(now, std::llround(1e3 * scenario_.waveform.from_ns));
}

void RunObserver::on_items_begin(const Block& block, uint64_t first, uint64_t count) {
    accelerator_progress_[&block].last_sync_time = get_kernel_time();
    if (!recording_ || &block != first_accelerator_) return;
    const WaveformOptions& window = scenario_.waveform;
    if (waveform_->start_time == invalid_tick && first + count > window.first_query)
        open_window(get_kernel_time());
    if (window.queries > 0 && first >= window.first_query + window.queries) {
        waveform_->end_time = std::min(waveform_->end_time, get_kernel_time());
    }
}

void RunObserver::on_checkpoint(const Block& block, double fraction) {
    InterruptGuard::throw_if_interrupted();
    const Tick now = get_kernel_time();
    accelerator_progress_[&block] = {fraction < 1 ? now : invalid_tick, fraction};
    AcceleratorProgress slowest{now, 1};
    for (const auto& [accelerator, progress] : accelerator_progress_) {
        slowest = {std::min(slowest.last_sync_time, progress.last_sync_time),
                   std::min(slowest.fraction, progress.fraction)};
    }
    traces_->sample_if_due(now);
    progress_->update(slowest.fraction);
    if (!recording_) return;
    // Flush one checkpoint late, because an RTL model simulates its idle cycles only at its next transaction.
    waveform_->flush(flush_time_);
    recording_ = std::exchange(flush_time_, slowest.last_sync_time) < waveform_->end_time;
}

void RunObserver::close(ResultDirectory& directory, Tick end) {
    progress_.reset();
    recording_ = false;
    traces_->close(get_kernel_time());
    if (recorder_) {
        try {
            recorder_->close();
        } catch (const std::runtime_error&) {
            // OutputFile::close() below also fails, and its error includes the path and the cause.
        }
        transaction_file_->close();
        if (recorder_->get_dropped_count() > 0)
            fmt::print(stderr,
                       "transactions.json reached links.record_limit={}; {} transactions were dropped\n",
                       scenario_.links.record_limit, recorder_->get_dropped_count());
    }
    if (waveform_) close_waveform(directory, end);
}

void RunObserver::close_waveform(ResultDirectory& directory, Tick end) {
    waveform_->close(end);
    if (scenario_.waveform.format == WaveformOptions::Format::fst)
        waveform_path_ = convert_to_fst(directory, waveform_path_);
    write_save_file(directory.register_output_file("wave.gtkw"), waveform_path_, waveform_->default_signals,
                    waveform_->start_time == invalid_tick ? 0 : waveform_->start_time, invalid_tick);
    const std::string name = waveform_path_.filename();
    if (waveform_->is_truncated()) {
        fmt::print(stderr, "{} reached waveform.limit, and ends at {} ns\n", name,
                   waveform_->end_time / 1000);
    } else if (waveform_->start_time > end) {
        fmt::print(stderr, "{} is empty: the run ended before the waveform window\n", name);
    }
}

}  // namespace nearsim
