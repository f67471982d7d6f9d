// A two-class binary HDC model. The levels of a sample are streamed once per slice of LANES dimensions,
// INPUTS per cycle. confidence = Hamming distance to class 0 - Hamming distance to class 1.
module nearsim_hdc_predictor #(
    parameter int FEATURES = 10,
    parameter int DIMENSIONS = 20,
    parameter int LEVEL_BITS = 2,
    parameter int LANES = 8,
    parameter int INPUTS = 4,
    parameter int SLICE_BITS = 2,
    parameter int ROW_BITS = 4
) (
    input  logic                         clk,
    input  logic                         reset,
    input  logic                         write_valid,
    output logic                         write_ready,
    input  logic [                  1:0] write_memory,  // 0 IDs, 1 levels, 2 classes
    input  logic [         ROW_BITS-1:0] write_row,     // the feature, level or class
    input  logic [       SLICE_BITS-1:0] write_slice,
    input  logic [            LANES-1:0] write_data,    // zero-padded past the last dimension
    input  logic                         threshold_valid,
    output logic                         threshold_ready,
    input  logic [                 31:0] threshold_value,
    input  logic                         sample_valid,
    output logic                         sample_ready,
    input  logic [INPUTS*LEVEL_BITS-1:0] sample_level,
    output logic                         verdict_valid,
    input  logic                         verdict_ready,
    output logic [                 31:0] verdict_confidence,
    output logic                         verdict_accepted
);
  localparam int SLICES = (DIMENSIONS + LANES - 1) / LANES, STEPS = (FEATURES + INPUTS - 1) / INPUTS;
  localparam int STEP_BITS = STEPS > 1 ? $clog2(STEPS) : 1, COUNT_BITS = $clog2(FEATURES + 1);
  localparam int DISTANCE_BITS = 1 + $clog2(LANES);

  logic [31:0] threshold, confidence;
  logic [STEP_BITS-1:0] step, read_step;
  logic [SLICE_BITS-1:0] slice, read_slice;
  logic [INPUTS*LEVEL_BITS-1:0] levels;
  logic [LANES-1:0] class0_memory[1<<SLICE_BITS], class1_memory[1<<SLICE_BITS];
  logic [LANES-1:0] majority, class0, class1;
  logic [LANES*COUNT_BITS-1:0] counts;
  logic [4:0] valid, ends_sample;  // one bit per pipeline stage
  logic [3:0] ends_slice;
  logic slice_starts, sample_starts;
  wire [INPUTS*LANES-1:0] bound_vectors;
  wire [SLICE_BITS-1:0] counted_slice;
  wire [DISTANCE_BITS-1:0] distance0, distance1;
  wire advance = !verdict_valid || verdict_ready;
  wire last_step = step == STEP_BITS'(STEPS - 1), last_slice = slice == SLICE_BITS'(SLICES - 1);

  function automatic [COUNT_BITS-1:0] count_ones(input [INPUTS*LANES-1:0] vectors, input int dimension);
    count_ones = 0;
    for (int i = 0; i < INPUTS; i++) count_ones = count_ones + COUNT_BITS'(vectors[i*LANES+dimension]);
  endfunction

  assign {write_ready, threshold_ready, sample_ready} = {1'b1, valid == 0, advance};

  nearsim_delay #(.WIDTH(SLICE_BITS), .CYCLES(2)) slice_delay (
      .clk, .reset(1'b0), .advance, .in(read_slice), .out(counted_slice));
  nearsim_sum_tree #(.INPUTS(LANES), .LEVELS(0)) matcher0 (
      .clk, .advance, .terms(majority ^ class0), .sum(distance0));
  nearsim_sum_tree #(.INPUTS(LANES), .LEVELS(0)) matcher1 (
      .clk, .advance, .terms(majority ^ class1), .sum(distance1));

  for (genvar i = 0; i < INPUTS; i++) begin : lane
    logic [LANES-1:0] ids[1<<SLICE_BITS+STEP_BITS], level_vectors[1<<SLICE_BITS+LEVEL_BITS];
    logic [LANES-1:0] id, level;
    assign bound_vectors[i*LANES+:LANES] =
        ends_slice[1] && (STEPS - 1) * INPUTS + i >= FEATURES ? '0 : id ^ level;
    always_ff @(posedge clk) begin
      if (write_valid && write_memory == 0 && 32'(write_row) % INPUTS == i)
        ids[{write_slice, STEP_BITS'(32'(write_row) / INPUTS)}] <= write_data;
      if (write_valid && write_memory == 1)
        level_vectors[{write_slice, write_row[LEVEL_BITS-1:0]}] <= write_data;
      if (advance) id <= ids[{read_slice, read_step}];
      if (advance) level <= level_vectors[{read_slice, levels[i*LEVEL_BITS+:LEVEL_BITS]}];
    end
  end

  always_ff @(posedge clk) begin
    if (write_valid && write_memory == 2 && !write_row[0]) class0_memory[write_slice] <= write_data;
    if (write_valid && write_memory == 2 && write_row[0]) class1_memory[write_slice] <= write_data;
    if (threshold_valid && threshold_ready) threshold <= threshold_value;
    if (advance) begin
      {levels, read_step, read_slice} <= {sample_level, step, slice};
      valid <= {valid[3:0], sample_valid};
      ends_slice <= {ends_slice[2:0], sample_valid && last_step};
      ends_sample <= {ends_sample[3:0], sample_valid && last_step && last_slice};
      if (sample_valid) step <= last_step ? '0 : step + 1'b1;
      if (sample_valid && last_step) slice <= last_slice ? '0 : slice + 1'b1;
      if (valid[1]) begin
        for (int d = 0; d < LANES; d++)
          counts[d*COUNT_BITS+:COUNT_BITS] <=
              (slice_starts ? '0 : counts[d*COUNT_BITS+:COUNT_BITS]) + count_ones(bound_vectors, d);
        slice_starts <= ends_slice[1];
      end
      if (ends_slice[2]) begin
        for (int d = 0; d < LANES; d++)
          majority[d] <= counts[d*COUNT_BITS+:COUNT_BITS] > COUNT_BITS'(FEATURES / 2);
        {class0, class1} <= {class0_memory[counted_slice], class1_memory[counted_slice]};
      end
      if (ends_slice[3]) begin
        confidence <= (sample_starts ? '0 : confidence) + 32'(distance0) - 32'(distance1);
        sample_starts <= ends_sample[3];
      end
      verdict_valid <= ends_sample[4];
      {verdict_confidence, verdict_accepted} <= {confidence, $signed(confidence) >= $signed(threshold)};
    end
    if (reset) {threshold, step, slice, valid, ends_slice, ends_sample, verdict_valid} <= '0;
    if (reset) {slice_starts, sample_starts} <= 2'b11;
  end
endmodule
