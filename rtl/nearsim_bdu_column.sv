// One column of nearsim_bdu_array: the query register, the lanes and the drain logic.
// The macro NEARSIM_BDU selects the lane module. An input *_taken is the handshake (valid && ready) of that
// stream, except offer_taken, which is its ready.
`ifndef NEARSIM_BDU
`define NEARSIM_BDU nearsim_bdu
`endif
module nearsim_bdu_column #(
    parameter int LANES = 8,
    parameter int BITS = 16,
    parameter int DIMENSIONS = 3,
    parameter int INDEX_BITS = 17,
    parameter bit INTERVAL = 0,
    parameter bit DRAIN_ALL = 0,
    parameter bit OVERLAP_DRAIN = 0,
    parameter int DISTANCE_BITS = 2 * BITS + $clog2(DIMENSIONS),
    parameter int DIMENSION_BITS = DIMENSIONS > 1 ? $clog2(DIMENSIONS) : 1,
    parameter int SHIFT_BITS = BITS > 1 ? $clog2(BITS) : 1
) (
    input  logic                           clk,
    input  logic                           reset,
    input  logic                           query_taken,
    input  logic                           query_active,
    input  logic [    DIMENSIONS*BITS-1:0] query_point,
    input  logic [      DISTANCE_BITS-1:0] query_cap,
    input  logic                           plane_taken,
    output logic                           lanes_ready,
    input  logic                           plane_first,
    input  logic                           plane_start,
    input  logic                           plane_last,
    input  logic                           plane_fresh,
    input  logic [     DIMENSION_BITS-1:0] plane_dimension,
    input  logic [         SHIFT_BITS-1:0] plane_shift,
    input  logic [              LANES-1:0] plane_bits,
    input  logic [              LANES-1:0] plane_occupied,
    input  logic [      DISTANCE_BITS-1:0] plane_limit,
    output logic                           all_results_valid,   // all running lanes have a result
    output logic                           any_lane_continues,  // at least one lane has not stopped
    input  logic                           level_taken,
    output logic [              LANES-1:0] level_stop,
    output logic [LANES*DISTANCE_BITS-1:0] level_value,
    input  logic                           drain_starts,
    input  logic [         INDEX_BITS-1:0] drain_base,
    output logic                           draining,         // a drain from an earlier cycle is in progress
    output logic                           drain_valid,         // a lane is drained in this cycle
    output logic                           drain_has_more,      // further lanes remain to be drained
    input  logic                           offer_taken,
    output logic                           offer_present,
    output logic                           offer_exact,
    output logic [         INDEX_BITS-1:0] offer_index,
    output logic [      DISTANCE_BITS-1:0] offer_distance
);
  localparam int W = DISTANCE_BITS;
  localparam int LANE_BITS = LANES > 1 ? $clog2(LANES) : 1;

  // Computes (x + 1)^2 as one sum with each partial product used once, because it is on the critical path.
  function automatic [2*BITS-1:0] compute_incremented_square(input [BITS-1:0] x);
    compute_incremented_square = (2 * BITS)'({x, 1'b1});
    for (int i = 0; i < BITS - 1; i++)
      compute_incremented_square = compute_incremented_square +
          (((2 * BITS)'({x >> i + 1, 2'b01}) & {2 * BITS{x[i]}}) << 2 * i);
  endfunction

  logic active;
  logic [DIMENSIONS*BITS-1:0] point;
  logic [W-1:0] cap, limit;
  logic [LANES-1:0] occupied, running, candidates, pending;
  wire [LANES-1:0] ready, valid, within_limit;

  // The truncated bound is in units of 4^shift, so the limits are shifted once for all lanes.
  wire [SHIFT_BITS:0] scale = INTERVAL ? '0 : {plane_shift, 1'b0};
  wire [W-1:0] threshold = (cap < plane_limit ? cap : plane_limit) >> scale;
  wire [BITS-1:0] coordinate = point[plane_dimension*BITS+:BITS];
  wire query_bit = coordinate[plane_shift];
  wire [BITS-1:0] low_bits = (query_bit ? coordinate : ~coordinate) & ~({BITS{1'b1}} << plane_shift);
  wire [BITS-1:0] gap = low_bits + 1'b1;
  wire [2*BITS-1:0] square = INTERVAL ? compute_incremented_square(low_bits) : '0;

  wire [LANES-1:0] survivors = level_taken ? running & ~level_stop : running;
  wire [LANES-1:0] enabled_lanes = plane_first ? plane_occupied & {LANES{active}} : survivors;
  wire [LANES-1:0] next_candidates =
      level_taken ? (running & within_limit) | (~running & candidates) : candidates;

  wire [LANES-1:0] drain_mask =
      draining ? pending : !drain_starts ? '0 : DRAIN_ALL ? occupied : occupied & next_candidates;
  wire [LANES-1:0] next_drain_mask = drain_mask & (drain_mask - 1'b1);
  wire [SHIFT_BITS+W+1:0] results[LANES];
  wire [W-1:0] values[LANES];

  always @* for (int i = 0; i < LANES; i++) level_value[i*W+:W] = values[i];

  for (genvar i = 0; i < LANES; i++) begin : lane
    wire [W-1:0] value;
    logic [SHIFT_BITS-1:0] shift;
    wire [SHIFT_BITS+W+1:0] result = {next_candidates[i], !level_stop[i], shift, value};

    `NEARSIM_BDU #(
        .BITS(BITS),
        .DIMENSIONS(DIMENSIONS),
        .INTERVAL(INTERVAL)
    ) bdu (
        .clk,
        .reset,
        .in_valid(plane_taken && enabled_lanes[i]),
        .in_ready(ready[i]),
        .in_first(plane_first),
        .in_start(plane_start),
        .in_last(plane_last),
        .in_fresh(plane_fresh),
        .in_dimension(plane_dimension),
        .in_shift(plane_shift),
        .in_query(query_bit),
        .in_reference(plane_bits[i]),
        .in_threshold(threshold),
        .in_gap(gap),
        .in_square(square),
        .out_valid(valid[i]),
        .out_ready(level_taken),
        .out_stop(level_stop[i]),
        .out_value(value)
    );
    assign values[i] = value;
    assign within_limit[i] = value <= limit;
    always_ff @(posedge clk) if (plane_taken && enabled_lanes[i]) shift <= plane_shift;

    if (OVERLAP_DRAIN) begin : copied
      logic [SHIFT_BITS+W+1:0] copy;
      always_ff @(posedge clk) if (drain_starts) copy <= result;
      assign results[i] = draining ? copy : result;
    end else begin : direct
      assign results[i] = result;
    end
  end

  wire [LANES-1:0] selected_lane_mask = drain_mask & ~next_drain_mask;
  wire [LANE_BITS-1:0] selected_lane;
  for (genvar b = 0; b < LANE_BITS; b++) begin : encode
    wire [LANES-1:0] has_bit;
    for (genvar i = 0; i < LANES; i++) begin : each
      assign has_bit[i] = (i >> b) % 2 == 1;
    end
    assign selected_lane[b] = |(selected_lane_mask & has_bit);
  end
  wire [SHIFT_BITS+W+1:0] selected_result = results[selected_lane];

  assign lanes_ready = &ready;
  assign all_results_valid = &(valid | ~running);
  assign any_lane_continues = |(running & ~level_stop);
  assign draining = |pending;
  assign drain_valid = |drain_mask;
  assign drain_has_more = |next_drain_mask;
  assign offer_present = drain_valid && selected_result[SHIFT_BITS+W+1];
  assign offer_exact = selected_result[SHIFT_BITS+W];
  assign offer_index = drain_base + INDEX_BITS'(selected_lane);
  assign offer_distance =
      INTERVAL ? selected_result[W-1:0] : selected_result[W-1:0] << {selected_result[W+:SHIFT_BITS], 1'b0};

  always_ff @(posedge clk) begin
    if (query_taken) {active, point, cap} <= {query_active, query_point, query_cap};
    if (plane_taken) limit <= plane_limit >> scale;
    if (plane_taken && plane_first) occupied <= enabled_lanes;
    running <= plane_taken ? enabled_lanes : survivors;
    candidates <= next_candidates;
    pending <= reset ? '0 : offer_taken ? next_drain_mask : drain_mask;
  end
endmodule
