// Columns of bit-serial distance units in lockstep. The results of each bit level are output on `level`. When
// all lanes have stopped, or after the last level, the lanes within the limit of their column are drained on
// `offer`.
module nearsim_bdu_array #(
    parameter int LANES = 8,
    parameter int COLUMNS = 1,
    parameter int BITS = 16,
    parameter int DIMENSIONS = 3,
    parameter int INDEX_BITS = 17,
    parameter bit INTERVAL = 0,
    parameter bit DRAIN_ALL = 0,
    parameter bit OVERLAP_DRAIN = 0,
    parameter int STOP_LATENCY = 0,
    parameter int DISTANCE_BITS = 2 * BITS + $clog2(DIMENSIONS),
    parameter int DIMENSION_BITS = DIMENSIONS > 1 ? $clog2(DIMENSIONS) : 1,
    parameter int SHIFT_BITS = BITS > 1 ? $clog2(BITS) : 1
) (
    input  logic                                   clk,
    input  logic                                   reset,
    input  logic                                   query_valid,
    output logic                                   query_ready,
    input  logic [                    COLUMNS-1:0] query_active,
    input  logic [    COLUMNS*DIMENSIONS*BITS-1:0] query_point,
    input  logic [      COLUMNS*DISTANCE_BITS-1:0] query_cap,
    input  logic                                   plane_valid,
    output logic                                   plane_ready,
    input  logic                                   plane_first,
    input  logic                                   plane_start,
    input  logic                                   plane_last,
    input  logic                                   plane_fresh,
    input  logic [             DIMENSION_BITS-1:0] plane_dimension,
    input  logic [                 SHIFT_BITS-1:0] plane_shift,
    input  logic [                      LANES-1:0] plane_bits,
    input  logic [                      LANES-1:0] plane_occupied,
    input  logic [                 INDEX_BITS-1:0] plane_base,
    input  logic [      COLUMNS*DISTANCE_BITS-1:0] plane_limit,
    output logic                                   level_valid,
    input  logic                                   level_ready,
    output logic [COLUMNS*LANES*DISTANCE_BITS-1:0] level_value,
    output logic [              COLUMNS*LANES-1:0] level_stop,
    output logic                                   offer_valid,
    input  logic                                   offer_ready,
    output logic [                    COLUMNS-1:0] offer_present,
    output logic [      COLUMNS*DISTANCE_BITS-1:0] offer_distance,
    output logic [         COLUMNS*INDEX_BITS-1:0] offer_index,
    output logic [                    COLUMNS-1:0] offer_exact,
    output logic                                   offer_last
);
  localparam int W = DISTANCE_BITS;
  localparam int WAIT_BITS = $clog2(STOP_LATENCY + 2);

  logic level_pending;  // the last plane of a level was accepted, but not yet its result
  logic last_level;
  logic drain_pending;  // a batch has ended, and its drain has not started
  logic [WAIT_BITS-1:0] countdown;
  logic [INDEX_BITS-1:0] base, draining_base;
  wire [COLUMNS-1:0] lanes_ready, results_valid, lanes_continue, draining, drain_valid, drain_has_more;

  wire plane_taken = plane_valid && plane_ready;
  wire level_taken = level_valid && level_ready;
  wire batch_ends = level_taken && (last_level || lanes_continue == 0);
  wire drain_starts =
      draining == 0 && (STOP_LATENCY == 0 ? batch_ends || drain_pending : drain_pending && countdown == 0);
  wire drain_blocked = (batch_ends || drain_pending) && !drain_starts;

  assign query_ready = !level_pending;
  assign plane_ready =
      &lanes_ready && (!level_pending || level_taken) && !drain_blocked && (OVERLAP_DRAIN || !offer_valid);
  assign level_valid = level_pending && &results_valid;
  assign offer_valid = drain_valid != 0;
  assign offer_last = drain_has_more == 0;

  always_ff @(posedge clk) begin
    level_pending  <= !reset && (plane_taken ? plane_last : level_pending && !level_taken);
    drain_pending <= !reset && drain_blocked;
    if (plane_taken) {last_level, base} <= {plane_shift == 0, plane_base};
    if (drain_starts) draining_base <= base;
    if (batch_ends) countdown <= WAIT_BITS'(STOP_LATENCY - 1);
    else if (countdown != 0) countdown <= countdown - 1'b1;
  end

  for (genvar c = 0; c < COLUMNS; c++) begin : column
    nearsim_bdu_column #(
        .LANES(LANES),
        .BITS(BITS),
        .DIMENSIONS(DIMENSIONS),
        .INDEX_BITS(INDEX_BITS),
        .INTERVAL(INTERVAL),
        .DRAIN_ALL(DRAIN_ALL),
        .OVERLAP_DRAIN(OVERLAP_DRAIN)
    ) lanes (
        .clk,
        .reset,
        .query_taken(query_valid && query_ready),
        .query_active(query_active[c]),
        .query_point(query_point[c*DIMENSIONS*BITS+:DIMENSIONS*BITS]),
        .query_cap(query_cap[c*W+:W]),
        .plane_taken,
        .lanes_ready(lanes_ready[c]),
        .plane_first,
        .plane_start,
        .plane_last,
        .plane_fresh,
        .plane_dimension,
        .plane_shift,
        .plane_bits,
        .plane_occupied,
        .plane_limit(plane_limit[c*W+:W]),
        .all_results_valid(results_valid[c]),
        .any_lane_continues(lanes_continue[c]),
        .level_taken,
        .level_stop(level_stop[c*LANES+:LANES]),
        .level_value(level_value[c*LANES*W+:LANES*W]),
        .drain_starts,
        .drain_base(OVERLAP_DRAIN && draining != 0 ? draining_base : base),
        .draining(draining[c]),
        .drain_valid(drain_valid[c]),
        .drain_has_more(drain_has_more[c]),
        .offer_taken(offer_ready),
        .offer_present(offer_present[c]),
        .offer_exact(offer_exact[c]),
        .offer_index(offer_index[c*INDEX_BITS+:INDEX_BITS]),
        .offer_distance(offer_distance[c*W+:W])
    );
  end
endmodule
