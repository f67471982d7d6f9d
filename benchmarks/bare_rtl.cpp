// Drives a Verilated model with an exported stimulus, without a transactor. Prints seconds and cycles.
// Usage: bare_rtl MODEL.so VECTORS INPUT_BITS IS_OUTPUT OFFSET...
// INPUT_BITS, IS_OUTPUT and the offsets are the constants of the exported testbench.
#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <fstream>
#include <map>
#include <memory>
#include <vector>

#include "nearsim/cosim/harness/model.h"

namespace {

constexpr uint64_t idle_cycles = 64;  // the default of rtl.idle_cycles

struct Transfers {
    uint64_t handshakes = 0;
    size_t first_word = 0;
    std::vector<uint64_t> data;
};

std::vector<uint64_t> parse_hex_words(std::string digits) {
    std::vector<uint64_t> words;
    for (; !digits.empty(); digits.resize(digits.size() - std::min<size_t>(16, digits.size())))
        words.push_back(
            std::stoull(digits.substr(digits.size() - std::min<size_t>(16, digits.size())), nullptr, 16));
    return words;
}

/// Returns the transfers by cycle. At most one input beat is driven per cycle, and each output beat is
/// accepted in its recorded cycle.
std::map<uint64_t, Transfers> read_transfers(const char* path, size_t input_words, uint64_t is_output,
                                             const std::vector<size_t>& first_words) {
    std::map<uint64_t, Transfers> cycles;
    std::ifstream file(path);
    std::string data, compare_mask;
    std::getline(file, data);
    for (uint64_t stream = 0, preceding_beat_count = 0, cycle = 0, next_free_cycle = 0;
         file >> stream >> preceding_beat_count >> cycle >> data >> compare_mask;) {
        if ((is_output >> stream & 1) == 0) {
            cycle = std::max(cycle, next_free_cycle);
            next_free_cycle = cycle + 1;
            size_t end = input_words;
            for (size_t later_stream = first_words.size() - 1; later_stream > stream; --later_stream)
                end = (is_output >> later_stream & 1) == 0 ? first_words[later_stream] : end;
            Transfers& transfers = cycles[cycle];
            transfers.first_word = first_words[stream];
            transfers.data = parse_hex_words(data);
            transfers.data.resize(end - transfers.first_word);
        }
        cycles[cycle].handshakes |= uint64_t{1} << stream;
    }
    return cycles;
}

/// Returns the input words of all clocked cycles, concatenated.
std::vector<uint64_t> make_stimulus(const std::map<uint64_t, Transfers>& cycles, size_t input_words) {
    std::vector<uint64_t> stimulus, inputs(input_words);
    for (uint64_t next_cycle = 0; const auto& [cycle, transfers] : cycles) {
        inputs[0] = 0;
        for (uint64_t idle = 0; idle < std::min(cycle - next_cycle, idle_cycles); ++idle)
            stimulus.insert(stimulus.end(), inputs.begin(), inputs.end());
        inputs[0] = transfers.handshakes;
        std::copy(transfers.data.begin(), transfers.data.end(), inputs.data() + transfers.first_word);
        stimulus.insert(stimulus.end(), inputs.begin(), inputs.end());
        next_cycle = cycle + 1;
    }
    return stimulus;
}

}  // namespace

int main(int count, char** arguments) {
    void* library = count > 5 ? dlopen(arguments[1], RTLD_NOW) : nullptr;
    if (library == nullptr) return 2;
    const size_t words = std::stoul(arguments[3]) / 64;
    std::vector<size_t> first_words;
    for (int i = 5; i < count; ++i) first_words.push_back(std::stoul(arguments[i]) / 64);
    const std::vector<uint64_t> stimulus =
        make_stimulus(read_transfers(arguments[2], words, std::stoull(arguments[4]), first_words), words);

    const std::unique_ptr<nearsim::Model> model(
        reinterpret_cast<nearsim::Model::Factory*>(dlsym(library, "nearsim_model"))(1));
    std::vector<uint64_t> reset(words);
    model->evaluate(false, reset.data(), 0);
    reset[0] = uint64_t{1} << 63;
    for (int edge = 0; edge < 16; ++edge) model->evaluate(edge % 2 == 1, reset.data(), 0);

    const auto start = std::chrono::steady_clock::now();
    for (size_t offset = 0; offset < stimulus.size(); offset += words) {
        model->evaluate(true, &stimulus[offset], 0);
        model->evaluate(false, &stimulus[offset], 0);
        uint64_t output_handshakes = 0;
        model->read_outputs(&output_handshakes, 0, 1);
        if ((stimulus[offset] & ~output_handshakes) == 0) continue;
        std::fprintf(stderr, "missing transfer in clocked cycle %zu\n", offset / words);
        return 1;
    }
    std::printf("%f %zu\n", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
                stimulus.size() / words);
}
