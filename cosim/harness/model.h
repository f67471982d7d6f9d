#pragma once

#include <cstdint>
#include <string>

namespace nearsim {

/// The interface that the shared library of a Verilated `nearsim_top` exports. A $stop, $finish or failed
/// assertion throws a std::runtime_error.
class Model {
public:
    using Factory = Model*(int seed);
    /// The input bit that evaluate() toggles to register the other inputs. Callers must leave it 0.
    static constexpr unsigned change_bit = 62;

    virtual ~Model() = default;

    /// Applies the clock and the input words, and evaluates the model. A rising edge samples the previous
    /// inputs. `picoseconds` is the RTL's $time.
    virtual void evaluate(bool clock, const uint64_t* inputs, uint64_t picoseconds) = 0;
    virtual void read_outputs(uint64_t* outputs, size_t first_word, size_t word_count) const = 0;

    virtual void save_state(std::string& state) = 0;
    /// Restores `state` and suppresses all further RTL messages, which a replay would duplicate.
    virtual void restore_state(const std::string& state) = 0;

    /// Starts a new value change dump of all signals, and returns its header.
    virtual std::string start_dump() = 0;
    /// Returns the VCD text of the signal values at time `picoseconds`.
    virtual std::string dump_signals(uint64_t picoseconds) = 0;
};

}  // namespace nearsim
