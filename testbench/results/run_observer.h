#pragma once

#include <map>

#include "nearsim/testbench/results/progress.h"
#include "nearsim/testbench/results/traces.h"
#include "nearsim/testbench/results/waveform.h"
#include "nearsim/tlm/recorder.h"

namespace nearsim {

class Scenario;
class System;

/// The observer of a command-line run: writes the traces and the waveform window, shows progress, and checks
/// for interrupts.
class RunObserver : public Observer {
public:
    RunObserver(const Scenario& scenario, bool with_waveform);

    /// Simulates `system`, and closes the output files whether or not the simulation throws.
    void run_simulation(System& system, ResultDirectory& directory);

    void on_probe_change(Probe& probe, Tick at, uint128 value) override {
        waveform_->record_change(probe, at, value);
    }
    void on_items_begin(const Block& block, uint64_t first, uint64_t count) override;
    void on_checkpoint(const Block& block, double fraction) override;

private:
    struct AcceleratorProgress {
        Tick last_sync_time = 0;
        double fraction = 0;
    };

    void open_waveform(const System& system, ResultDirectory& directory);
    void open_window(Tick now);
    void close(ResultDirectory& directory, Tick end);
    void close_waveform(ResultDirectory& directory, Tick end);

    const Scenario& scenario_;
    const Block* first_accelerator_ = nullptr;
    std::map<const Block*, AcceleratorProgress> accelerator_progress_;
    std::optional<TraceWriter> traces_;
    std::optional<Waveform> waveform_;
    std::filesystem::path waveform_path_;
    Tick flush_time_ = 0;
    std::optional<OutputFile> transaction_file_;
    std::optional<Recorder> recorder_;
    std::optional<Progress> progress_;
};

}  // namespace nearsim
