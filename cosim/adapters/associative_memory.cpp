#include "nearsim/modules/hdc/associative_memory.h"

#include <cstring>

#include "nearsim/cosim/adapters/stage_adapter.h"
#include "nearsim/modules/hdc/cosine_memory.h"
#include "nearsim/modules/hdc/hamming_memory.h"

namespace nearsim {
namespace {

template <class Memory, unsigned element_bits>
class RtlAssociativeMemory : public StageTwin<Memory> {
public:
    using Config = typename Memory::Config;

    RtlAssociativeMemory(const sc_core::sc_module_name& name, const Config& config, const Context& context,
                         const RtlOptions& options)
        : StageTwin<Memory>(name, config, context, options, make_interface(config)),
          classes_(config.shape.classes),
          vector_bits_(config.shape.dimensions * element_bits),
          slice_bits_(std::min(config.lanes, config.shape.dimensions) * element_bits) {}

private:
    enum { write, slice, score };
    enum { address, data, last };

    static Interface make_interface(const Config& config) {
        const IdLevelShape& shape = config.shape;
        const size_t lanes = std::min(config.lanes, shape.dimensions),
                     slices = ceil_div(shape.dimensions, lanes);
        const Field row{"address", compute_index_width(shape.classes * slices)},
            elements{"data", element_bits, lanes};
        return {"nearsim_associative_memory",
                {{"INT8", element_bits == 8},
                 {"DIMENSIONS", shape.dimensions},
                 {"CLASSES", shape.classes},
                 {"LANES", lanes},
                 {"SLICES", slices},
                 {"ADDRESS_BITS", row.width},
                 {"SLICE_BITS", elements.get_bit_count()}},
                {{"write", Stream::in, {row, elements}},
                 {"slice", Stream::in, {row, elements, {"last"}}},
                 {"score", Stream::out, {{"value", 32}}}}};
    }

    void write_memories() override {
        const MemoryImage& image = this->get_model_image("classes");
        for (size_t label = 0, row = 0; label < classes_; ++label) {
            for (size_t first_bit = 0; first_bit < vector_bits_; first_bit += slice_bits_)
                copy_from_image(this->rtl_.send(write, 0).set(address, row++), data, image, label, first_bit,
                                std::min(slice_bits_, vector_bits_ - first_bit));
        }
    }

    size_t enqueue_sample(const Payload& input, std::span<const std::byte> output, Tick begin,
                          Tick end) override {
        query_.resize(ceil_div(input.get_data_length(), 8));
        std::memcpy(query_.data(), input.get_data_ptr(), input.get_data_length());
        const Tick period = this->clock().period,
                   ticks_per_class = period * ceil_div(vector_bits_, slice_bits_);
        for (size_t label = 0, row = 0; label < classes_; ++label) {
            for (size_t first_bit = 0; first_bit < vector_bits_; first_bit += slice_bits_, ++row) {
                Beat& beat = this->rtl_.send(slice, begin + row * period).set(address, row);
                beat.copy_bits(data, query_, first_bit, std::min(slice_bits_, vector_bits_ - first_bit))
                    .set(last, first_bit + slice_bits_ >= vector_bits_);
            }
            this->rtl_.expect(score, end - (classes_ - 1 - label) * ticks_per_class)
                .set(0, this->template view_as<uint32_t>(output)[label]);
        }
        return score;
    }

    size_t classes_, vector_bits_, slice_bits_;
    std::vector<uint64_t> query_;
};

std::unique_ptr<Block> create_associative_memory_adapter(const std::string& name, const BlockConfig& config,
                                                         const Context& context, const RtlOptions& options) {
    const auto& memory_config = dynamic_cast<const TypedConfig<AssociativeMemoryConfig>&>(config).config;
    if (memory_config.shape.precision == Precision::binary)
        return std::make_unique<RtlAssociativeMemory<HammingMemory, 1>>(
            name.c_str(), memory_config.to_module_config<HammingMemory>(), context, options);
    if (memory_config.shape.precision != Precision::int8)
        options.location.fail("model=rtl requires model.precision=binary or int8");
    return std::make_unique<RtlAssociativeMemory<CosineMemory, 8>>(
        name.c_str(), memory_config.to_module_config<CosineMemory>(), context, options);
}

const Registry<CosimAdapterType> associative_memory_adapter({"associative_memory",
                                                             create_associative_memory_adapter});

}  // namespace
}  // namespace nearsim
