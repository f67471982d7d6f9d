#include "nearsim/modules/knn/running_mean.h"

#include "nearsim/cosim/adapter.h"
#include "nearsim/cosim/transactor.h"

namespace nearsim {
namespace {

class RtlRunningMean : public RunningMean, public Twin {
public:
    RtlRunningMean(const sc_core::sc_module_name& name, const Config& config, const Context& context,
                   const RtlOptions& options)
        : RunningMean(name, config, context),
          bits_(config.shape.get_distance_bits()),
          rtl_(*this, make_interface(config), options) {}
    Transactor& get_transactor() override { return rtl_; }

private:
    enum { clear, record, cap };

    static Interface make_interface(const Config& config) {
        const unsigned bits = config.shape.get_distance_bits(), columns = config.shape.columns;
        return {"nearsim_running_mean",
                {{"COLUMNS", columns},
                 {"DISTANCE_BITS", bits},
                 {"WINDOW", config.window},
                 {"SIXTEENTHS", static_cast<uint64_t>(16 * config.multiplier)}},
                {{"clear", Stream::in, {}},
                 {"record", Stream::in, {{"distance", bits, columns}}},
                 {"cap", Stream::out, {{"value", bits, columns}}}}};
    }

    Tick serve_request(Payload& payload, Tick start) override {
        const Tick end = RunningMean::serve_request(payload, start);
        if (get_opcode(payload) == make_read_opcode(MeanLink::caps)) {
            const Tick response_time = std::max(end, rtl_.await(cap));
            rtl_stall_cycles_ += clock().cycles(response_time - end);
            return response_time;
        }
        if (get_opcode(payload) == make_write_opcode(MeanLink::restart)) {
            rtl_.send(clear, end);
            return end;
        }
        Beat& distances = rtl_.send_setup_beat(record, end);
        Beat& caps = rtl_.expect(cap, end);
        for (size_t column = 0; const uint128 kth_distance : get_records<uint128>(payload)) {
            distances.set(0, column, kth_distance);
            caps.set(0, column, saturate_to_width(get_cap(column), bits_));
            ++column;
        }
        return end;
    }

    unsigned bits_;
    Transactor rtl_;
    RtlStallCounter rtl_stall_cycles_{*this};
};

const auto running_mean_adapter = register_cosim_adapter<RtlRunningMean>("running_mean");

}  // namespace
}  // namespace nearsim
