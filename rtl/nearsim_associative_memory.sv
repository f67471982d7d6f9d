// Stores class vectors in slices of LANES elements. The query is streamed once per class, one slice per
// cycle. The score of a class is the number of matching bits, or the dot product if INT8 is set.
module nearsim_associative_memory #(
    parameter bit INT8 = 0,
    parameter int DIMENSIONS = 100,
    parameter int CLASSES = 4,
    parameter int LANES = 16,
    parameter int SLICES = (DIMENSIONS + LANES - 1) / LANES,
    parameter int ADDRESS_BITS = CLASSES * SLICES > 1 ? $clog2(CLASSES * SLICES) : 1,
    parameter int SLICE_BITS = INT8 ? 8 * LANES : LANES
) (
    input  logic                    clk,
    input  logic                    reset,
    input  logic                    write_valid,
    output logic                    write_ready,
    input  logic [ADDRESS_BITS-1:0] write_address,  // class * SLICES + slice
    input  logic [  SLICE_BITS-1:0] write_data,
    input  logic                    slice_valid,
    output logic                    slice_ready,
    input  logic [ADDRESS_BITS-1:0] slice_address,
    input  logic [  SLICE_BITS-1:0] slice_data,     // zero-padded, like write_data
    input  logic                    slice_last,     // last slice of a class
    output logic                    score_valid,
    input  logic                    score_ready,
    output logic [            31:0] score_value
);
  localparam int TERM_BITS = INT8 ? 16 : 1, LEVELS = INT8 ? 2 : 6, SUM_BITS = TERM_BITS + $clog2(LANES);
  localparam int LATENCY = (INT8 ? 2 : 1) + ($clog2(LANES) + LEVELS - 1) / LEVELS;
  localparam int SCORE_BITS = INT8 ? 32 : $clog2(DIMENSIONS + 1);

  logic [SLICE_BITS-1:0] vectors[CLASSES*SLICES];
  logic [SLICE_BITS-1:0] class_slice, query;
  logic [LANES*TERM_BITS-1:0] terms;
  logic [SCORE_BITS-1:0] score;
  logic is_first_slice;
  wire [SUM_BITS-1:0] sum;
  wire sum_valid, sum_last;
  wire advance = !score_valid || score_ready;

  assign {write_ready, slice_ready} = {1'b1, advance};
  assign score_value = 32'(score);

  nearsim_delay #(.WIDTH(2), .CYCLES(LATENCY)) flags (
      .clk, .reset, .advance, .in({slice_valid, slice_last}), .out({sum_valid, sum_last}));
  nearsim_sum_tree #(.INPUTS(LANES), .IN_BITS(TERM_BITS), .SIGNED(INT8), .LEVELS(LEVELS)) tree (
      .clk, .advance, .terms, .sum);

  if (INT8) begin : products
    always_ff @(posedge clk)
      if (advance) begin
        for (int i = 0; i < LANES; i++)
          terms[16*i+:16] <= $signed(class_slice[8*i+:8]) * $signed(query[8*i+:8]);
        if (sum_valid) score <= (is_first_slice ? '0 : score) + SCORE_BITS'({{32{sum[SUM_BITS-1]}}, sum});
      end
  end else begin : differences
    assign terms = class_slice ^ query;
    always_ff @(posedge clk)
      if (advance && sum_valid)
        score <= (is_first_slice ? SCORE_BITS'(DIMENSIONS) : score) - SCORE_BITS'(sum);
  end

  always_ff @(posedge clk) begin
    if (write_valid) vectors[write_address] <= write_data;
    if (advance && slice_valid) class_slice <= vectors[slice_address];
    if (advance && slice_valid) query <= slice_data;
    if (reset) {is_first_slice, score_valid} <= 2'b10;
    else if (advance)
      {is_first_slice, score_valid} <= {sum_valid ? sum_last : is_first_slice, sum_valid && sum_last};
  end
endmodule
