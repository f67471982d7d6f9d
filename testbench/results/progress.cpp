#include "nearsim/testbench/results/progress.h"

#include <fmt/format.h>
#include <unistd.h>

namespace nearsim {

using namespace std::chrono_literals;

Progress::Progress(const char* label)
    : label_(label),
      is_terminal_(isatty(STDERR_FILENO) != 0),
      start_time_(std::chrono::steady_clock::now()),
      next_update_(start_time_ + 1s) {}

Progress::~Progress() {
    if (drawn_ && is_terminal_) std::fputs("\r\033[K", stderr);
}

void Progress::update(double fraction_done) {
    const Time now = std::chrono::steady_clock::now();
    if (now < next_update_ || fraction_done <= 0) return;
    next_update_ = now + (is_terminal_ ? 200ms : 10s);
    drawn_ = true;
    const double seconds_left =
        std::chrono::duration<double>(now - start_time_).count() * (1 / fraction_done - 1);
    fmt::print(stderr, "{}{} [{:<30}] {:3.0f}%, {:.0f} s left{}", is_terminal_ ? "\r" : "", label_,
               std::string(static_cast<size_t>(30 * fraction_done), '#'), 100 * fraction_done, seconds_left,
               is_terminal_ ? "\033[K" : "\n");
}

}  // namespace nearsim
