#pragma once

#include <chrono>

namespace nearsim {

/// A progress bar on standard error, first shown after one second. If standard error is not a terminal, it
/// prints one line every 10 seconds.
class Progress {
public:
    explicit Progress(const char* label);
    Progress(const Progress&) = delete;
    ~Progress();

    void update(double fraction_done);

private:
    using Time = std::chrono::steady_clock::time_point;

    const char* label_;
    bool is_terminal_;
    bool drawn_ = false;
    Time start_time_;
    Time next_update_;
};

}  // namespace nearsim
