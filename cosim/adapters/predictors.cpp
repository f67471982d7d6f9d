// RTL co-simulation adapters of PAAP-HD's predictors.
#include "nearsim/cosim/adapters/stage_adapter.h"
#include "nearsim/modules/paap/hdc_predictor.h"
#include "nearsim/modules/paap/margin_predictor.h"

namespace nearsim {
namespace {

class RtlMarginPredictor : public MarginPredictor, public Twin {
public:
    RtlMarginPredictor(const sc_core::sc_module_name& name, const Config& config, const Context& context,
                       const RtlOptions& options)
        : MarginPredictor(name, config, context),
          rtl_(*this, make_interface(compute_index_width(config.classes)), options) {}
    Transactor& get_transactor() override { return rtl_; }

private:
    enum { threshold, score, verdict };

    static Interface make_interface(unsigned class_bits) {
        return {"nearsim_margin_predictor",
                {{"CLASS_BITS", class_bits}},
                {{"threshold", Stream::in, {{"value", 32}}},
                 {"score", Stream::in, {{"value", 32}, {"last"}}},
                 {"verdict", Stream::out, {{"winner", class_bits}, {"margin", 32}, {"accepted"}}}}};
    }

    Tick handle_transaction(Payload& payload, Tick start) override {
        const Tick end = MarginPredictor::handle_transaction(payload, start);
        if (get_opcode(payload) == make_write_opcode(MarginLink::threshold))
            rtl_.send_setup_beat(threshold, end).set(0, get_records<uint32_t>(payload)[0]);
        if (get_opcode(payload) != make_write_opcode(MarginLink::scores)) return end;
        const auto scores = get_records<uint32_t>(payload);
        for (size_t i = 0; i < scores.size(); ++i)
            rtl_.send(score, end - clock().ticks(scores.size() + 1 - i))
                .set(0, scores[i])
                .set(1, i + 1 == scores.size());
        rtl_.expect(verdict, end)
            .set(0, get_last_decision().best_class)
            .set(1, get_last_decision().margin)
            .set(2, get_last_decision().accepted);
        return rtl_.await(verdict);
    }

    Transactor rtl_;
};

class RtlHdcPredictor : public HdcPredictor, public Twin {
public:
    RtlHdcPredictor(const sc_core::sc_module_name& name, const Config& config, const Context& context,
                    const RtlOptions& options)
        : HdcPredictor(name, config, context), rtl_(*this, make_interface(), options) {}
    Transactor& get_transactor() override { return rtl_; }

private:
    enum { write, threshold, sample, verdict };

    Interface make_interface() const {
        const Field row{"row", compute_index_width(std::max(get_shape().features, get_shape().levels))};
        const Field slice{"slice",
                          compute_index_width(ceil_div(get_shape().dimensions, get_lanes().dimension_lanes))};
        const Field level{"level", ceil_log2(get_shape().levels), get_lanes().feature_lanes};
        return {"nearsim_hdc_predictor",
                {{"FEATURES", get_shape().features},
                 {"DIMENSIONS", get_shape().dimensions},
                 {"LEVEL_BITS", level.width},
                 {"LANES", get_lanes().dimension_lanes},
                 {"INPUTS", level.count},
                 {"SLICE_BITS", slice.width},
                 {"ROW_BITS", row.width}},
                {{"write", Stream::in, {{"memory", 2}, row, slice, {"data", 1, get_lanes().dimension_lanes}}},
                 {"threshold", Stream::in, {{"value", 32}}},
                 {"sample", Stream::in, {level}},
                 {"verdict", Stream::out, {{"confidence", 32}, {"accepted"}}}}};
    }

    void write_memories() {
        const size_t width = get_lanes().dimension_lanes;
        for (size_t memory = 0; const MemoryImage* image : get_images()) {
            for (size_t row = 0; row < image->words; ++row) {
                for (size_t first_index = 0; first_index < image->width; first_index += width) {
                    Beat& beat = rtl_.send(write, 0).set(0, memory).set(1, row).set(2, first_index / width);
                    copy_from_image(beat, 3, *image, row, first_index,
                                    std::min(width, image->width - first_index));
                }
            }
            ++memory;
        }
        rtl_.preload_inputs();
    }

    Tick handle_transaction(Payload& payload, Tick start) override {
        const Tick end = HdcPredictor::handle_transaction(payload, start);
        if (get_opcode(payload) == make_write_opcode(PredictorLink::threshold))
            rtl_.send_setup_beat(threshold, end).set(0, get_records<uint32_t>(payload)[0]);
        if (payload.is_write() && payload.get_address() <= PredictorLink::classes) memories_loaded_ = false;
        if (get_opcode(payload) != make_write_opcode(PredictorLink::sample)) return end;
        if (!std::exchange(memories_loaded_, true)) write_memories();

        const auto bytes = get_records<uint8_t>(payload);
        const size_t inputs = get_lanes().feature_lanes;
        const uint64_t steps = get_lanes().get_step_count(get_shape());
        for (uint64_t step = 0; step < steps; ++step) {
            Beat& beat = rtl_.send(sample, end - clock().ticks(latency + steps - step));
            const size_t first_index = step % ceil_div(bytes.size(), inputs) * inputs;
            for (size_t i = 0; i < inputs && first_index + i < bytes.size(); ++i)
                beat.set(0, i, bytes[first_index + i] * get_shape().levels >> 8);
        }
        rtl_.expect(verdict, end)
            .set(0, static_cast<uint32_t>(get_last_decision().confidence))
            .set(1, get_last_decision().accepted);
        return rtl_.await(verdict);
    }

    Transactor rtl_;
    bool memories_loaded_ = false;
};

const auto margin_predictor_adapter = register_cosim_adapter<RtlMarginPredictor>("margin_predictor");
const auto hdc_predictor_adapter = register_cosim_adapter<RtlHdcPredictor>("hdc_predictor");

}  // namespace
}  // namespace nearsim
