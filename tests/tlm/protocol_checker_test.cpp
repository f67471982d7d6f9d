#include <gmock/gmock.h>

#include "support/scripted_link.h"

namespace nearsim {
namespace {

using namespace tlm;
using testing::HasSubstr;

TLM_DECLARE_EXTENDED_PHASE(PROGRESS_NOTE);

/// Defines a test whose body is a link script that must violate `rule`.
#define TEST_VIOLATION(name, rule)                                                          \
    struct Violation##name : ScriptedLink {                                                 \
        void script();                                                                      \
    };                                                                                      \
    TEST(ProtocolChecker, Detects##name) {                                                  \
        Violation##name link;                                                               \
        EXPECT_THAT(link.run_script([&] { link.script(); }), HasSubstr("rule " rule ": ")); \
        EXPECT_TRUE(link.threw);                                                            \
    }                                                                                       \
    void Violation##name::script()

/// Returns a callee that runs `action` and then returns `status`.
ScriptedLink::Callee make_callee(const std::function<void()>& action, tlm_sync_enum status = TLM_ACCEPTED) {
    return [=](tlm_phase&, sc_core::sc_time&) {
        action();
        return status;
    };
}

tlm_sync_enum drop_delay(tlm_phase& /*phase*/, sc_core::sc_time& delay) {
    delay = sc_core::SC_ZERO_TIME;
    return TLM_COMPLETED;
}

void start_response(ScriptedLink& link, ScriptedPayload& payload) {
    link.fw(payload, BEGIN_REQ);
    payload.set_ok_response();
    link.bw(payload, BEGIN_RESP);
}

bool request_dmi(ScriptedLink& link, unsigned char* pointer, uint64_t first, uint64_t last,
                 tlm_dmi::dmi_access_e access = tlm_dmi::DMI_ACCESS_READ_WRITE) {
    link.dmi_region.set_dmi_ptr(pointer);
    link.dmi_region.set_start_address(first);
    link.dmi_region.set_end_address(last);
    link.dmi_region.set_granted_access(access);
    tlm_dmi dmi;
    return link.initiator->get_direct_mem_ptr(link.a, dmi) && dmi.get_dmi_ptr() == pointer;
}

// clang-format off
TEST_VIOLATION(ResponseWithoutRequest, "phase-order") { bw(a, BEGIN_RESP); }
TEST_VIOLATION(EndRespBeforeResponse, "phase-order") { fw(a, BEGIN_REQ); fw(a, END_RESP); }
TEST_VIOLATION(SecondEndReq, "phase-order") { fw(a, BEGIN_REQ, 0, make_reply(TLM_UPDATED, END_REQ)); bw(a, END_REQ); }
TEST_VIOLATION(EndReqAfterResponse, "phase-order") { start_response(*this, a); bw(a, END_REQ); }
TEST_VIOLATION(SecondResponse, "phase-order") { start_response(*this, a); bw(a, BEGIN_RESP); }
TEST_VIOLATION(UninitialisedPhase, "phase-order") { fw(a, BEGIN_REQ); fw(a, UNINITIALIZED_PHASE); }
TEST_VIOLATION(EndReqAnsweredByEndResp, "phase-order") { fw(a, BEGIN_REQ); bw(a, END_REQ, 0, make_reply(TLM_UPDATED, END_RESP)); }
TEST_VIOLATION(EndReqAnsweredByBeginReq, "phase-order") { fw(a, BEGIN_REQ); bw(a, END_REQ, 0, make_reply(TLM_UPDATED, BEGIN_REQ)); }
TEST_VIOLATION(EndRespAfterCompletion, "phase-order") {
    fw(a, BEGIN_REQ, 0, make_callee([&] { a.set_ok_response(); }, TLM_COMPLETED));
    fw(a, END_RESP);
}
TEST_VIOLATION(BackwardRequest, "phase-direction") { bw(a, BEGIN_REQ); }
TEST_VIOLATION(ForwardEndReq, "phase-direction") { fw(a, BEGIN_REQ); fw(a, END_REQ); }
TEST_VIOLATION(EndRespFromTarget, "phase-direction") { fw(a, BEGIN_REQ, 0, make_reply(TLM_UPDATED, END_RESP)); }
TEST_VIOLATION(AcceptedWithModifiedPhase, "return-value") { fw(a, BEGIN_REQ, 0, make_reply(TLM_ACCEPTED, END_REQ)); }
TEST_VIOLATION(AcceptedWithModifiedDelay, "return-value") { fw(a, BEGIN_REQ, 0, make_reply(TLM_ACCEPTED, {}, 5)); }
TEST_VIOLATION(UpdatedWithUnmodifiedPhase, "return-value") { fw(a, BEGIN_REQ, 0, make_reply(TLM_UPDATED)); }
TEST_VIOLATION(CompletedEndReq, "early-completion") { fw(a, BEGIN_REQ); bw(a, END_REQ, 0, make_reply(TLM_COMPLETED)); }
TEST_VIOLATION(CompletedIgnorable, "early-completion") { fw(a, BEGIN_REQ); fw(a, PROGRESS_NOTE, 0, make_reply(TLM_COMPLETED)); }
TEST_VIOLATION(TwoRequests, "request-exclusion") { fw(a, BEGIN_REQ); fw(b, BEGIN_REQ); }
TEST_VIOLATION(RequestAfterUnrelatedResponse, "request-exclusion") {
    ScriptedPayload third;
    fw(a, BEGIN_REQ, 0, make_reply(TLM_UPDATED, END_REQ));
    fw(b, BEGIN_REQ);
    a.set_ok_response();
    bw(a, BEGIN_RESP);
    fw(third, BEGIN_REQ);
}
TEST_VIOLATION(TwoResponses, "response-exclusion") { start_response(*this, a); start_response(*this, b); }
TEST_VIOLATION(CompletionDuringResponse, "response-exclusion") {
    start_response(*this, a);
    fw(b, BEGIN_REQ, 0, make_callee([&] { b.set_ok_response(); }, TLM_COMPLETED));
}
TEST_VIOLATION(IgnorableBeforeRequest, "ignorable-phase") { fw(a, PROGRESS_NOTE); }
TEST_VIOLATION(IgnorableAfterEnd, "ignorable-phase") { start_response(*this, a); fw(a, END_RESP, 0, make_reply(TLM_UPDATED, PROGRESS_NOTE)); }
TEST_VIOLATION(EarlierPhase, "time-order") { fw(a, BEGIN_REQ, 10); sc_core::wait(picoseconds(4)); bw(a, END_REQ, 5); }
TEST_VIOLATION(EarlierReturn, "time-order") { fw(a, BEGIN_REQ, 10, drop_delay); }
TEST_VIOLATION(EarlierLastReturn, "time-order") { start_response(*this, a); fw(a, END_RESP, 10, drop_delay); }
TEST_VIOLATION(EarlierBlockingReturn, "time-order") { send_blocking(a, 10, drop_delay); }
TEST_VIOLATION(NoMemoryManager, "memory-manager") { a.set_mm(nullptr); fw(a, BEGIN_REQ); }
TEST_VIOLATION(ReleaseInFlight, "reference-count") { fw(a, BEGIN_REQ); a.release(); bw(a, END_REQ); }
TEST_VIOLATION(BlockingDuringPhases, "mixed-transport") { fw(a, BEGIN_REQ); send_blocking(a); }
TEST_VIOLATION(PhaseDuringBlocking, "mixed-transport") { send_blocking(a, 0, make_callee([&] { bw(a, END_REQ); })); }
TEST_VIOLATION(RequestSentTwice, "payload-in-flight") { fw(a, BEGIN_REQ, 0, make_reply(TLM_UPDATED, END_REQ)); fw(a, BEGIN_REQ); }
TEST_VIOLATION(BlockingSentTwice, "payload-in-flight") { send_blocking(a, 0, make_callee([&] { send_blocking(a); })); }
TEST_VIOLATION(BackwardInsideForward, "nested-call") { fw(a, BEGIN_REQ, 0, make_callee([&] { bw(a, END_REQ); })); }
TEST_VIOLATION(ForwardInsideBackward, "nested-call") { fw(a, BEGIN_REQ); bw(a, END_REQ, 0, make_callee([&] { fw(b, BEGIN_REQ); })); }
TEST_VIOLATION(WaitInsideCall, "no-wait") { fw(a, BEGIN_REQ, 0, make_callee([] { sc_core::wait(picoseconds(1)); })); }
TEST_VIOLATION(NullData, "data-pointer") { a.set_data_ptr(nullptr); send_blocking(a); }
TEST_VIOLATION(NullDebugData, "data-pointer") { a.set_data_ptr(nullptr); initiator->transport_dbg(a); }
TEST_VIOLATION(ZeroLength, "data-length") { a.set_data_length(0); fw(a, BEGIN_REQ); }
TEST_VIOLATION(ZeroWidth, "streaming-width") { a.set_streaming_width(0); send_blocking(a); }
TEST_VIOLATION(EmptyEnables, "byte-enables") { a.set_byte_enable_ptr(b.bytes.data()); send_blocking(a); }
TEST_VIOLATION(UndefinedEnables, "byte-enables") { a.set_byte_enable_ptr(b.bytes.data()); a.set_byte_enable_length(4); send_blocking(a); }
TEST_VIOLATION(StaleStatus, "initial-status") { send_blocking(a); send_blocking(a); }
TEST_VIOLATION(StaleDmiHint, "initial-dmi-hint") { a.set_dmi_allowed(true); send_blocking(a); }
TEST_VIOLATION(ResponseWithoutStatus, "response-status") { fw(a, BEGIN_REQ); bw(a, BEGIN_RESP); }
TEST_VIOLATION(CompletionWithoutStatus, "response-status") { fw(a, BEGIN_REQ, 0, make_reply(TLM_COMPLETED)); }
TEST_VIOLATION(ModifiedCommand, "attribute-changed") { fw(a, BEGIN_REQ); a.set_read(); bw(a, END_REQ); }
TEST_VIOLATION(ModifiedPointer, "attribute-changed") { send_blocking(a, 0, make_callee([&] { a.set_data_ptr(b.bytes.data()); })); }
TEST_VIOLATION(ModifiedLength, "attribute-changed") { send_blocking(a, 0, make_callee([&] { a.set_data_length(2); })); }
TEST_VIOLATION(ModifiedWidth, "attribute-changed") { send_blocking(a, 0, make_callee([&] { a.set_streaming_width(2); })); }
TEST_VIOLATION(ModifiedEnablePointer, "attribute-changed") { send_blocking(a, 0, make_callee([&] { a.set_byte_enable_ptr(b.bytes.data()); })); }
TEST_VIOLATION(ModifiedEnables, "attribute-changed") {
    unsigned char enable = TLM_BYTE_ENABLED;
    a.set_byte_enable_ptr(&enable);
    a.set_byte_enable_length(1);
    send_blocking(a, 0, make_callee([&] { enable = TLM_BYTE_DISABLED; }));
}
TEST_VIOLATION(ModifiedWriteData, "data-changed") { fw(a, BEGIN_REQ); a.bytes[3] = 9; a.set_ok_response(); bw(a, BEGIN_RESP); }
TEST_VIOLATION(ReadIntoDisabledByte, "data-changed") {
    b.bytes = {TLM_BYTE_ENABLED, TLM_BYTE_DISABLED};
    a.set_read();
    a.set_byte_enable_ptr(b.bytes.data());
    a.set_byte_enable_length(2);
    send_blocking(a, 0, make_callee([&] { a.bytes[3] = 9; }));
}
TEST_VIOLATION(NullDmiPointer, "dmi-descriptor") { request_dmi(*this, nullptr, 0, 0xff); }
TEST_VIOLATION(DmiRangeAbove, "dmi-descriptor") { request_dmi(*this, b.bytes.data(), 0x41, 0xff); }
TEST_VIOLATION(DmiRangeBelow, "dmi-descriptor") { request_dmi(*this, b.bytes.data(), 0, 0x3f); }
TEST_VIOLATION(DmiWithoutAccess, "dmi-descriptor") { request_dmi(*this, b.bytes.data(), 0, 0xff, tlm_dmi::DMI_ACCESS_NONE); }
TEST_VIOLATION(EmptyInvalidation, "dmi-invalidation") { target->invalidate_direct_mem_ptr(2, 1); }
TEST_VIOLATION(LongDebugCount, "debug-count") { debug_count = 5; initiator->transport_dbg(a); }
// clang-format on

TEST(ProtocolChecker, DetectsBlockingCallOutsideThread) {
    ScriptedLink link;
    EXPECT_THROW(link.send_blocking(link.a), CheckError);
}

TEST(ProtocolChecker, RethrowsViolationConvertedToScReport) {
    ScriptedLink link;
    sc_core::sc_spawn_options method;
    method.spawn_method();
    sc_core::sc_spawn([&] { link.send_blocking(link.a); }, "method", &method);
    EXPECT_THROW(sc_core::sc_start(), sc_core::sc_report);
    EXPECT_THAT([&] { link.monitor.finish(); }, testing::ThrowsMessage<CheckError>(HasSubstr("thread-only")));
}

TEST(ProtocolChecker, ReportsOldestIncompleteTransaction) {
    ScriptedLink link;
    const std::string message = link.run_script([&] {
        link.b.set_address(0x80);
        link.fw(link.b, BEGIN_REQ, 3, ScriptedLink::make_reply(TLM_UPDATED, END_REQ));
        sc_core::wait(picoseconds(7));
        link.fw(link.a, BEGIN_REQ);
    });
    EXPECT_EQ(message,
              "link cpu->ram at 7 ps: rule never-completed: 2 incomplete transaction(s); the oldest "
              "(address 0x80, sent at 3 ps) is waiting for BEGIN_RESP");
}

TEST(ProtocolChecker, ReportsTargetThatIgnoresStallDelay) {
    ScriptedLink link({.link = "l", .stall_probability = 1, .max_stall_cycles = 1, .cycle_ps = 100});
    const std::string message = link.run_script([&] {
        link.fw(link.a, BEGIN_REQ);
        link.bw(link.a, END_REQ);
    });
    EXPECT_THAT(message, HasSubstr("l (target side) at 0 ps: rule time-order"));
}

/// Runs one of the 16 legal phase sequences. Each end uses only the timing annotations that it receives.
void run_legal_sequence(ScriptedLink& link, int request_variant, int response_variant) {
    ScriptedPayload& a = link.a;
    a.set_response_status(TLM_INCOMPLETE_RESPONSE);
    uint64_t target_time = 0;
    uint64_t initiator_time = 0;
    if (request_variant == 0) {
        initiator_time = link.fw(a, BEGIN_REQ, 1, [&](tlm_phase& phase, sc_core::sc_time&) {
            a.set_ok_response();
            phase = BEGIN_RESP;
            return response_variant < 2 ? TLM_UPDATED : TLM_COMPLETED;
        });
        if (response_variant >= 2) return;
    } else {
        link.fw(a, BEGIN_REQ, 1,
                request_variant == 1 ? ScriptedLink::make_reply(TLM_UPDATED, END_REQ) : nullptr);
        target_time = link.delivered_ps;
        link.bw(a, PROGRESS_NOTE, target_time + 1000);
        if (request_variant == 2) link.bw(a, END_REQ, target_time);
        a.set_address(a.get_address() + 4);
        a.set_ok_response();
        if (response_variant >= 2) {
            link.bw(
                a, BEGIN_RESP, target_time,
                ScriptedLink::make_reply(response_variant == 2 ? TLM_UPDATED : TLM_COMPLETED, END_RESP, 2));
            return;
        }
        link.bw(a, BEGIN_RESP, target_time);
        initiator_time = link.delivered_ps;
    }
    link.fw(a, PROGRESS_NOTE, initiator_time);
    link.fw(a, END_RESP, initiator_time,
            ScriptedLink::make_reply(response_variant == 0 ? TLM_ACCEPTED : TLM_COMPLETED));
}

struct LegalTraffic : testing::TestWithParam<double> {
    ScriptedLink link{{.link = "l", .stall_probability = GetParam(), .max_stall_cycles = 8, .cycle_ps = 10}};
};
INSTANTIATE_TEST_SUITE_P(Stalls, LegalTraffic, testing::Values(0, 0.5));

TEST_P(LegalTraffic, AllLegalPhaseSequencesPass) {
    int sequence_count = 0;
    const auto script = [&] {
        for (; sequence_count < 320; ++sequence_count)
            run_legal_sequence(link, sequence_count % 4, sequence_count / 4 % 4);
    };
    EXPECT_EQ(link.run_script(script), "");
    EXPECT_EQ(sequence_count, 320);
}

TEST_P(LegalTraffic, AllowsOutOfOrderResponsesAndIndependentTransactionTimes) {
    const auto script = [&] {
        link.fw(link.a, BEGIN_REQ, 5000, ScriptedLink::make_reply(TLM_UPDATED, END_REQ));
        link.fw(link.b, BEGIN_REQ, 0);
        link.a.set_ok_response();
        link.b.set_response_status(TLM_ADDRESS_ERROR_RESPONSE);
        link.bw(link.b, BEGIN_RESP, 1000, ScriptedLink::make_reply(TLM_COMPLETED));
        link.bw(link.a, BEGIN_RESP, 6000, make_callee([&] { link.a.bytes = {}; }, TLM_COMPLETED));
    };
    EXPECT_EQ(link.run_script(script), "");
}

TEST_P(LegalTraffic, AllowsBlockingCallsThatWaitAreEmptyOrThrow) {
    const auto script = [&] {
        link.a.set_mm(nullptr);
        link.send_blocking(link.a, 10, [](tlm_phase& phase, sc_core::sc_time& delay) {
            sc_core::wait(delay);
            return drop_delay(phase, delay);
        });
        tlm_generic_payload empty;
        link.send_blocking(empty);
        link.b.set_read();
        EXPECT_THROW(link.send_blocking(link.b, 0, make_callee([] { throw std::range_error("reset"); })),
                     std::range_error);
        link.b.set_response_status(TLM_INCOMPLETE_RESPONSE);
        link.send_blocking(link.b, 0, make_callee([&] { link.b.bytes = {}; }));
    };
    EXPECT_EQ(link.run_script(script), "");
}

TEST_P(LegalTraffic, DmiAndDebugPassThrough) {
    const auto script = [&] {
        EXPECT_TRUE(request_dmi(link, link.b.bytes.data(), 0x40, 0x40));
        link.grants_dmi = false;
        EXPECT_FALSE(request_dmi(link, nullptr, 0, 0xff));
        link.target->invalidate_direct_mem_ptr(3, 9);
        link.debug_count = 4;
        EXPECT_EQ(link.initiator->transport_dbg(link.a), 4);
    };
    EXPECT_EQ(link.run_script(script), "");
    EXPECT_THAT(link.invalidated, testing::Pair(3, 9));
}

}  // namespace
}  // namespace nearsim
