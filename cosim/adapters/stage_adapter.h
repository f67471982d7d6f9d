#pragma once

#include <fmt/format.h>

#include "nearsim/cosim/adapter.h"
#include "nearsim/cosim/transactor.h"
#include "nearsim/modules/hdc/stage.h"

namespace nearsim {

/// Returns the width of a port that indexes `count` items: max(1, ceil(log2(count))).
inline unsigned compute_index_width(uint64_t count) { return std::max(1U, ceil_log2(count)); }

/// Copies `count` bits of memory word `word`, starting at bit `first_bit`, into a field of `beat`.
inline void copy_from_image(Beat& beat, size_t field, const MemoryImage& image, size_t word, size_t first_bit,
                            size_t count) {
    for (size_t copied_bits = 0; copied_bits < count; copied_bits += 32) {
        const auto width = static_cast<unsigned>(std::min<size_t>(32, count - copied_bits));
        put_bits(beat.data, beat.stream->fields[field].offset + copied_bits, width,
                 image.get_bits(word, first_bit + copied_bits, width));
    }
}

/// Adapter for a classifier stage whose RTL performs inference. Training runs in the TLM block. After a model
/// change, the RTL memories are rewritten in zero simulated time before the next inference.
template <class Module>
class StageTwin : public Module, public Twin {
public:
    Transactor& get_transactor() override { return rtl_; }

protected:
    StageTwin(const sc_core::sc_module_name& name, const typename Module::Config& config,
              const Context& context, const RtlOptions& options, Interface ports)
        : Module(name, config, context), rtl_(*this, std::move(ports), options) {
        rtl_.describe_mismatch = [this](const Stream* /*stream*/,
                                        size_t /*element*/) -> Transactor::MismatchContext {
            return {fmt::format("inference {}", inference_count_)};
        };
    }

    virtual void write_memories() = 0;
    /// Queues the input beats of one sample from time `begin`, and the expected beats of `output`, which end
    /// at time `end`. Returns the index of the output stream.
    virtual size_t enqueue_sample(const Payload& input, std::span<const std::byte> output, Tick begin,
                                  Tick end) = 0;

    template <class T>
    static std::span<const T> view_as(std::span<const std::byte> bytes) {
        return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
    }

    Transactor rtl_;

private:
    uint64_t get_sample_cycles(Stage::Command command, const Payload& input,
                               const typename Module::SampleResult& work, Tick begin) override {
        if (command.operation != StageLink::infer) return work.cycles;
        if (std::exchange(loaded_model_version_, this->get_model_change_count()) !=
            this->get_model_change_count()) {
            write_memories();
            rtl_.preload_inputs();
        }
        const Tick end =
            rtl_.await(enqueue_sample(input, work.output, begin, begin + this->clock().ticks(work.cycles)));
        ++inference_count_;
        return this->clock().cycles(end - begin);
    }

    uint64_t loaded_model_version_ = UINT64_MAX;
    uint64_t inference_count_ = 0;
};

}  // namespace nearsim
