#include <gmock/gmock.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "support/scripted_link.h"

namespace nearsim {
namespace {

using nlohmann::json;

/// Returns the events of a trace, without the leading metadata event.
json parse_trace_events(const std::ostringstream& text) {
    json events = json::parse(text.str()).at("traceEvents");
    events.erase(0);
    return events;
}

TEST(Recorder, WritesOverlappingTransactionsWithExactTimes) {
    std::ostringstream text;
    Recorder recorder(text, 1 << 20);
    ScriptedLink link({.link = "cpu->ram", .recorder = &recorder});
    const std::string message = link.run_script([&] {
        link.b.set_read();
        link.b.set_address(0xfffffffffffffff0);
        link.fw(link.a, tlm::BEGIN_REQ, 1'000'001,
                ScriptedLink::make_reply(tlm::TLM_UPDATED, tlm::END_REQ, 2));
        link.fw(link.b, tlm::BEGIN_REQ, 1'000'004);
        link.a.set_address(0);
        link.a.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
        link.bw(link.a, tlm::BEGIN_RESP, 1'000'010);
        link.fw(link.a, tlm::END_RESP, 1'000'020);
        link.b.set_ok_response();
        link.bw(link.b, tlm::BEGIN_RESP, 1'000'030, ScriptedLink::make_reply(tlm::TLM_COMPLETED, {}, 5));
    });
    EXPECT_EQ(message, "");
    recorder.close();

    const json events = parse_trace_events(text);
    ASSERT_EQ(events.size(), 4);
    EXPECT_EQ(events[0], R"({"ph": "b", "pid": 1, "tid": 1, "name": "cpu->ram", "cat": "write",
        "id2": {"local": "0x0"}, "ts": 1.000001, "args": {"command": "write", "address": "0x40", "length": 4,
        "status": "burst_error", "begin_req_ps": 1000001, "end_req_ps": 1000003, "begin_resp_ps": 1000010,
        "end_resp_ps": 1000020}})"_json);
    EXPECT_EQ(events[1], R"({"ph": "e", "pid": 1, "tid": 1, "name": "cpu->ram", "cat": "write",
        "id2": {"local": "0x0"}, "ts": 1.00002})"_json);
    EXPECT_NE(events[2]["id2"], events[0]["id2"]);
    EXPECT_EQ(events[2]["args"], R"({"command": "read", "address": "0xfffffffffffffff0", "length": 4,
        "status": "ok", "begin_req_ps": 1000004, "end_req_ps": 1000030, "begin_resp_ps": 1000030,
        "end_resp_ps": 1000035})"_json);
}

TEST(Recorder, RecordsBlockingCompletedAndIncompleteTransactionsWithoutChecker) {
    std::ostringstream text;
    Recorder recorder(text, 1 << 20);
    ScriptedLink link({.link = "l", .check = false, .recorder = &recorder});
    const std::string message = link.run_script([&] {
        link.send_blocking(link.a, 5, ScriptedLink::make_reply(tlm::TLM_COMPLETED, {}, 10));
        link.fw(link.a, tlm::BEGIN_REQ, 20, ScriptedLink::make_reply(tlm::TLM_COMPLETED, {}, 3));
        link.fw(link.b, tlm::BEGIN_REQ, 30);
        sc_core::wait(picoseconds(100));
    });
    EXPECT_EQ(message, "");
    recorder.close();

    const json events = parse_trace_events(text);
    ASSERT_EQ(events.size(), 6);
    EXPECT_EQ(events[0]["args"], R"({"command": "write", "address": "0x40", "length": 4, "status": "ok",
        "begin_req_ps": 5, "end_resp_ps": 15})"_json);
    EXPECT_EQ(events[2]["args"]["begin_resp_ps"], 23);
    EXPECT_EQ(events[2]["args"]["end_resp_ps"], 23);
    EXPECT_EQ(events[4]["args"], R"({"command": "write", "address": "0x40", "length": 4,
        "status": "incomplete", "begin_req_ps": 30})"_json);
    EXPECT_EQ(events[5]["ts"], 0.0001);
}

TEST(Recorder, EscapesLinkNames) {
    std::ostringstream text;
    {
        Recorder recorder(text, 1 << 20);
        recorder.record(recorder.add_link("\"}],\\\n\x01 {} größe \xff."), {});
    }
    EXPECT_EQ(parse_trace_events(text)[0]["name"], "\"}],\\\n\x01 {} größe \uFFFD.");
}

TEST(Recorder, WritesValidJsonWithinByteLimit) {
    for (uint64_t limit = Recorder::min_byte_limit; limit < 1500; ++limit) {
        std::ostringstream text;
        Recorder recorder(text, limit);
        const size_t track = recorder.add_link("l");
        for (uint64_t i = 0; i < 20; ++i) recorder.record(track, {.begin = i, .end = i + 1});
        recorder.close();
        ASSERT_LE(text.str().size(), limit);
        ASSERT_GT(text.str().size(), limit - 400);
        ASSERT_EQ(json::parse(text.str())["otherData"]["dropped"], recorder.get_dropped_count());
        ASSERT_EQ(parse_trace_events(text).size(), 2 * (20 - recorder.get_dropped_count()));
    }
}

TEST(Recorder, ThrowsOnLimitBelowMinimumAndOnStreamFailure) {
    std::ostringstream text;
    EXPECT_THROW(Recorder(text, 100), InputError);
    Recorder recorder(text, 4096);
    text.setstate(std::ios::badbit);
    EXPECT_THROW(recorder.close(), std::runtime_error);
}

TEST(LinkStalls, AreCycleMultiplesDeterminedBySeedAndLinkName) {
    LinkMonitor::Options options{
        .link = "x", .stall_probability = 0.25, .max_stall_cycles = 3, .cycle_ps = 1000, .seed = 1};
    ScriptedLink first(options, "first");
    ScriptedLink same(options, "same");
    options.seed = 2;
    ScriptedLink reseeded(options, "reseeded");
    options.seed = 1;
    options.link = "y";
    ScriptedLink renamed(options, "renamed");
    const auto collect_stalls = [](ScriptedLink& link) {
        std::vector<uint64_t> stalls;
        for (int i = 0; i < 1000; ++i) {
            link.a.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
            const uint64_t returned = link.send_blocking(link.a, 7);
            stalls.insert(stalls.end(), {link.delivered_ps - 7, returned - link.delivered_ps});
        }
        return stalls;
    };
    std::vector<uint64_t> stalls;
    const std::string message = first.run_script([&] {
        stalls = collect_stalls(first);
        EXPECT_EQ(stalls, collect_stalls(same));
        EXPECT_NE(stalls, collect_stalls(reseeded));
        EXPECT_NE(stalls, collect_stalls(renamed));
    });
    EXPECT_EQ(message, "");
    EXPECT_THAT(std::set(stalls.begin(), stalls.end()), testing::ElementsAre(0, 1000, 2000, 3000));
    EXPECT_NEAR(std::count(stalls.begin(), stalls.end(), 0), 1500, 80);
}

TEST(LinkStalls, DelayEachPhaseOnceAndPreserveDelayOnTlmAccepted) {
    ScriptedLink link({.link = "l", .stall_probability = 1, .max_stall_cycles = 1, .cycle_ps = 100});
    const std::string message = link.run_script([&] {
        EXPECT_EQ(
            link.fw(link.a, tlm::BEGIN_REQ, 0, ScriptedLink::make_reply(tlm::TLM_UPDATED, tlm::END_REQ)),
            200);
        EXPECT_EQ(link.delivered_ps, 100);
        link.a.set_ok_response();
        EXPECT_EQ(link.bw(link.a, tlm::BEGIN_RESP, 100), 100);
        EXPECT_EQ(link.delivered_ps, 300);
        EXPECT_EQ(link.fw(link.a, tlm::END_RESP, 300), 300);
        EXPECT_EQ(link.delivered_ps, 400);
    });
    EXPECT_EQ(message, "");
}

/// tlm_utils simple sockets connected through a stalling link. The target implements only b_transport, so its
/// socket generates the phases.
struct SimpleSocketPair : sc_core::sc_module {
    explicit SimpleSocketPair(const sc_core::sc_module_name& name) : sc_module(name) {
        initiator.register_nb_transport_bw(this, &SimpleSocketPair::handle_backward_phase);
        target.register_b_transport(this, &SimpleSocketPair::handle_blocking);
        initiator.bind(monitor.in);
        monitor.out.bind(target);
    }
    void handle_blocking(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
        sum += *payload.get_data_ptr();
        delay += picoseconds(30);
        payload.set_response_status(tlm::TLM_OK_RESPONSE);
    }
    tlm::tlm_sync_enum handle_backward_phase(tlm::tlm_generic_payload&, tlm::tlm_phase& phase,
                                             sc_core::sc_time& delay) {
        if (phase == tlm::BEGIN_RESP) response_event.notify(delay);
        return tlm::TLM_ACCEPTED;
    }
    void send(ScriptedPayload& payload, bool blocking) {
        sc_core::sc_time delay;
        if (blocking) return initiator->b_transport(payload, delay);
        tlm::tlm_phase phase = tlm::BEGIN_REQ;
        initiator->nb_transport_fw(payload, phase, delay);
        wait(response_event);
        phase = tlm::END_RESP;
        initiator->nb_transport_fw(payload, phase, delay);
    }

    tlm_utils::simple_initiator_socket<SimpleSocketPair> initiator{"initiator"};
    tlm_utils::simple_target_socket<SimpleSocketPair> target{"target"};
    LinkMonitor monitor{"monitor",
                        {.link = "l", .stall_probability = 0.5, .max_stall_cycles = 8, .cycle_ps = 10}};
    sc_core::sc_event response_event;
    int sum = 0;
};

TEST(LinkStalls, WorkWithTlmUtilsSimpleSockets) {
    SimpleSocketPair pair("pair");
    ScriptedPayload payload;
    sc_core::sc_spawn([&] {
        for (int i = 1; i <= 100; ++i) {
            payload.bytes[0] = i;
            payload.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
            pair.send(payload, i % 3 == 0);
        }
    });
    sc_core::sc_start();
    EXPECT_NO_THROW(pair.monitor.finish());
    EXPECT_EQ(pair.sum, 5050);
}

}  // namespace
}  // namespace nearsim
