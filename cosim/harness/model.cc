// Compiled into each Verilated model's shared library, at run time.
#include "model.h"

#include <cstring>
#include <stdexcept>
#include <utility>

#include "Vtop.h"
#include "verilated_save.h"
#include "verilated_vcd_c.h"

namespace {

struct StateSerializer : VerilatedSerialize {
    explicit StateSerializer(std::string& destination) : state(destination) {}
    void flush() override {
        state.append(reinterpret_cast<char*>(m_bufp), m_cp - m_bufp);
        m_cp = m_bufp;
    }
    std::string& state;
};

struct StateDeserializer : VerilatedDeserialize {
    explicit StateDeserializer(const std::string& source) : state(source) { m_endp = m_bufp; }
    void fill() override {
        const size_t remaining_bytes = m_endp - m_cp;
        std::memmove(m_bufp, m_cp, remaining_bytes);
        read_offset += state.copy(reinterpret_cast<char*>(m_bufp) + remaining_bytes,
            bufferSize() - remaining_bytes, read_offset);
        m_cp = m_bufp;
        m_endp = m_bufp + bufferSize();
    }
    const std::string& state;
    size_t read_offset = 0;
};

struct StringVcdFile : VerilatedVcdFile {
    bool open(const std::string&) override { return true; }
    void close() override {}
    ssize_t write(const char* bytes, ssize_t size) override {
        text.append(bytes, size);
        return size;
    }
    std::string text;
};

struct SeededContext : VerilatedContext {
    explicit SeededContext(int seed) {
        threads(1);
        randReset(2);
        randSeed(seed);
        traceEverOn(true);
        // Registers are random until reset completes. The first save_state() follows reset and enables
        // assertions.
        assertOn(false);
    }
};

class VerilatedTop : public nearsim::Model {
public:
    explicit VerilatedTop(int seed) : context_(seed) {
        std::memset(top_.inputs.data(), 0, sizeof top_.inputs);
    }

    void evaluate(bool clock, const uint64_t* inputs, uint64_t picoseconds) override {
        Verilated::threadContextp(&context_);
        context_.time(picoseconds);
        top_.clk = clock;
        constexpr EData change_mask = EData{1} << change_bit % 32;
        EData& word = top_.inputs[change_bit / 32];
        EData phase = word & change_mask;
        word ^= phase;
        if (std::memcmp(top_.inputs.data(), inputs, sizeof top_.inputs) != 0) {
            std::memcpy(top_.inputs.data(), inputs, sizeof top_.inputs);
            phase ^= change_mask;
        }
        word |= phase;
        top_.eval();
    }
    void read_outputs(uint64_t* outputs, size_t first_word, size_t word_count) const override {
        std::memcpy(outputs, top_.outputs.data() + 2 * first_word, 8 * word_count);
    }

    void save_state(std::string& state) override {
        context_.assertOn(true);
        state.clear();
        StateSerializer serializer(state);
        serializer << top_;
        serializer.flush();
    }
    void restore_state(const std::string& state) override {
        StateDeserializer deserializer(state);
        deserializer >> top_;
        nearsim_muted = true;
    }

    std::string start_dump() override {
        dump_ = std::make_unique<VerilatedVcdC>(&file_);
        file_.text.clear();
        top_.trace(dump_.get(), 99);
        dump_->open("dump");
        return take_text();
    }
    std::string dump_signals(uint64_t picoseconds) override {
        dump_->dump(picoseconds);
        return take_text();
    }

private:
    std::string take_text() {
        dump_->flush();
        return std::exchange(file_.text, {});
    }

    SeededContext context_;
    Vtop top_{&context_, "top"};
    StringVcdFile file_;
    std::unique_ptr<VerilatedVcdC> dump_;
};

[[noreturn]] void throw_termination_error(const char* file, int line, const std::string& reason) {
    throw std::runtime_error(reason + " at " + file + ":" + std::to_string(line));
}

}  // namespace

void vl_finish(const char* file, int line, const char*) { throw_termination_error(file, line, "$finish"); }
void vl_stop(const char* file, int line, const char*) {
    throw_termination_error(file, line, "a failed assertion, $error, $fatal or $stop");
}
void vl_fatal(const char* file, int line, const char*, const char* message) {
    throw_termination_error(file, line, message);
}

extern "C" __attribute__((visibility("default"))) nearsim::Model* nearsim_model(int seed) {
    return new VerilatedTop(seed);
}
