#include "nearsim/testbench/results/interrupt.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <stdexcept>
#include <string>

#include "nearsim/core/file.h"

namespace nearsim {
namespace {

std::atomic<int> caught_signal = 0;
constexpr std::array termination_signals{SIGINT, SIGTERM, SIGHUP};
std::array<struct sigaction, termination_signals.size()> previous_actions{};

/// Installs `handler` for the termination signals. SIGHUP stays ignored if it already is, as under nohup.
void install_signal_handler(void (*handler)(int)) {
    struct sigaction action{};
    action.sa_handler = handler;
    action.sa_flags = SA_RESTART;
    for (size_t i = 0; i < termination_signals.size(); ++i) {
        sigaction(termination_signals[i], nullptr, &previous_actions[i]);
        if (termination_signals[i] != SIGHUP || previous_actions[i].sa_handler != SIG_IGN)
            sigaction(termination_signals[i], &action, nullptr);
    }
}

std::string_view get_interrupt_message(int signal) {
    if (signal == SIGHUP) return "interrupted by SIGHUP";
    return signal == SIGINT ? "interrupted by SIGINT" : "interrupted by SIGTERM";
}

void exit_immediately(int signal) {
    remove_temporary_file();
    for (const std::string_view part :
         {std::string_view("nearsim: "), get_interrupt_message(signal), {"\n"}}) {
        if (write(STDERR_FILENO, part.data(), part.size()) < 0) break;
    }
    _exit(1);
}

void restore_previous_actions() {
    for (size_t i = 0; i < termination_signals.size(); ++i)
        sigaction(termination_signals[i], &previous_actions[i], nullptr);
}

}  // namespace

void exit_on_interrupt() { install_signal_handler(exit_immediately); }

void reset_signal_handlers() { install_signal_handler(SIG_DFL); }

InterruptGuard::InterruptGuard() {
    caught_signal = 0;
    install_signal_handler([](int signal) {
        caught_signal = signal;
        restore_previous_actions();
    });
}

InterruptGuard::~InterruptGuard() { restore_previous_actions(); }

void InterruptGuard::throw_if_interrupted(std::string_view message_suffix) {
    if (const int signal = caught_signal)
        throw std::runtime_error(std::string(get_interrupt_message(signal)).append(message_suffix));
}

}  // namespace nearsim
