// One bit-serial distance unit. Consumes one bit of one dimension per cycle, and outputs the result of a
// level in the cycle after its last bit. out_value and out_stop hold until the next input bit.
module nearsim_bdu #(
    parameter int BITS = 16,
    parameter int DIMENSIONS = 3,
    parameter bit INTERVAL = 0,
    parameter int DISTANCE_BITS = 2 * BITS + $clog2(DIMENSIONS),
    parameter int DIMENSION_BITS = DIMENSIONS > 1 ? $clog2(DIMENSIONS) : 1,
    parameter int SHIFT_BITS = BITS > 1 ? $clog2(BITS) : 1
) (
    input  logic                      clk,
    input  logic                      reset,
    input  logic                      in_valid,
    output logic                      in_ready,
    input  logic                      in_first,      // first bit of a point
    input  logic                      in_last,       // last bit of a level
    input  logic                      in_fresh,      // the point's first bit of this dimension
    input  logic [DIMENSION_BITS-1:0] in_dimension,
    input  logic [    SHIFT_BITS-1:0] in_shift,      // the bit's position
    input  logic                      in_query,
    input  logic                      in_reference,
    input  logic [ DISTANCE_BITS-1:0] in_threshold,
    // verilator lint_off UNUSEDSIGNAL
    input  logic                      in_start,      // truncated: the first bit of a level
    input  logic [          BITS-1:0] in_gap,        // interval: the new gap if the bits first differ here
    input  logic [        2*BITS-1:0] in_square,     // interval: in_gap^2
    // verilator lint_on UNUSEDSIGNAL
    output logic                      out_valid,
    input  logic                      out_ready,
    output logic                      out_stop,
    output logic [ DISTANCE_BITS-1:0] out_value
);
  localparam int W = DISTANCE_BITS;

  wire in_fire = in_valid && in_ready;
  wire bits_differ = in_query != in_reference;
  wire [W-1:0] next_value;

  if (INTERVAL) begin : interval
    // Per dimension: {reference > query, gap}. The gap is 0 until the first differing bit.
    logic [BITS:0] state[DIMENSIONS];
    wire [BITS:0] current_state = in_fresh ? '0 : state[in_dimension];
    wire [BITS-1:0] gap = current_state[BITS-1:0];
    wire [BITS-1:0] step = BITS'(1) << in_shift;
    wire gap_opens = gap == 0 && bits_differ;
    wire gap_grows = gap != 0 && in_reference == current_state[BITS];
    wire [W-1:0] square_increment = W'({gap, 1'b0} + {1'b0, step}) << in_shift;

    assign next_value =
        (in_first ? '0 : out_value) + (gap_opens ? W'(in_square) : gap_grows ? square_increment : '0);
    always_ff @(posedge clk)
      if (in_fire)
        state[in_dimension] <=
            gap_opens ? {in_reference, in_gap} : {current_state[BITS], gap + (gap_grows ? step : '0)};
  end else begin : truncated
    // Per dimension: f = query prefix - reference prefix, in sign-magnitude form.
    logic [BITS:0] state[DIMENSIONS];
    logic [W-1:0] distance;
    wire [BITS:0] current_state = in_fresh ? '0 : state[in_dimension];
    wire [BITS-1:0] f = current_state[BITS-1:0];
    wire negative = f == 0 ? in_reference : current_state[BITS];
    wire magnitude_decreases = bits_differ && in_reference != negative;
    wire [BITS-1:0] next_f = ((f - BITS'(magnitude_decreases)) << 1) | BITS'(bits_differ);
    // increment = e^2 + 4ef, where e = query bit - reference bit. The correction h = 2|f| - 1 is not
    // subtracted at the last level.
    wire [W-1:0] increment = !bits_differ ? '0 : ((magnitude_decreases ? -(W'(f)) : W'(f)) << 2) | W'(1);
    wire [W-1:0] h = next_f == 0 || in_shift == 0 ? '0 : W'({next_f - 1'b1, 1'b1});
    wire [W-1:0] scaled_distance = in_first ? '0 : distance << 2;

    assign next_value = (in_start ? scaled_distance : out_value) + increment - h;
    always_ff @(posedge clk)
      if (in_fire) begin
        state[in_dimension] <= {negative, next_f};
        distance <= (in_start ? scaled_distance : distance) + increment;
      end
  end

  assign in_ready = !out_valid || out_ready;

  always_ff @(posedge clk) begin
    if (reset) out_valid <= 1'b0;
    else if (in_ready) out_valid <= in_valid && in_last;
    if (in_fire) begin
      out_value <= next_value;
      out_stop  <= in_last && next_value > in_threshold;
    end
  end
endmodule
