// DistriHD encoder. For each selected pattern, extracts a receptive field from the thermometer code and
// selects the address bits of each table row from it. Lane l processes the patterns l, l + LANES, ...
module nearsim_address_encoder #(
    parameter int HEIGHT = 6,  // height of the pooled image
    parameter int WIDTH = 6,
    parameter int CHANNELS = 1,
    parameter int LEVELS = 2,
    parameter int FIELD = 3,
    parameter int STRIDE = 1,
    parameter int PATTERNS = 8,
    parameter int ROWS = 1,
    parameter int ADDRESS_BITS = 3,
    parameter int LANES = 2,
    parameter int STEP_BITS = 2,
    parameter int LANE_BITS = 1,
    parameter int TOP_BITS = 4,
    parameter int ACROSS_BITS = 2,
    parameter int TAP_BITS = 4,
    parameter int PLANE_BITS = (HEIGHT * WIDTH * CHANNELS + 63) / 64 * 64
) (
    input  logic                                  clk,
    input  logic                                  reset,
    input  logic                                  write_valid,
    output logic                                  write_ready,
    input  logic [                 LANE_BITS-1:0] write_lane,
    input  logic [                 STEP_BITS-1:0] write_step,
    input  logic [                  TOP_BITS-1:0] write_top,     // level * HEIGHT + the field's first row
    input  logic [               ACROSS_BITS-1:0] write_across,  // horizontal index of the field
    input  logic [ROWS*ADDRESS_BITS*TAP_BITS-1:0] write_taps,
    input  logic                                  code_valid,
    output logic                                  code_ready,
    input  logic [         LEVELS*PLANE_BITS-1:0] code_bits,
    output logic                                  lookup_valid,
    input  logic                                  lookup_ready,
    output logic [   LANES*ROWS*ADDRESS_BITS-1:0] lookup_address,
    output logic                                  lookup_last
);
  localparam int STEPS = (PATTERNS + LANES - 1) / LANES, TAPS = ROWS * ADDRESS_BITS, LINE = FIELD * CHANNELS;
  localparam int ROW = WIDTH * CHANNELS;

  wire [LANES*TOP_BITS-1:0] top_rows;
  wire [LANES*FIELD*ROW-1:0] rows;
  logic [STEP_BITS-1:0] step;
  logic code_in_use;  // the stored code must not be overwritten
  wire advance = !lookup_valid || lookup_ready;
  wire issue = step != 0 || (code_valid && code_ready);
  wire is_last = step == STEP_BITS'(STEPS - 1);

  assign {write_ready, code_ready} = {1'b1, advance && !code_in_use};

  nearsim_delay #(.WIDTH(2), .CYCLES(3)) flags (
      .clk, .reset, .advance, .in({issue, is_last}), .out({lookup_valid, lookup_last}));
  nearsim_code_store #(
      .HEIGHT(HEIGHT), .ROW(ROW), .LEVELS(LEVELS), .PLANE_BITS(PLANE_BITS), .READERS(LANES),
      .ROWS_READ(FIELD), .TOP_BITS(TOP_BITS)
  ) store (.clk, .write(code_valid && code_ready), .code_bits, .top_rows, .rows);

  always_ff @(posedge clk) begin
    if (reset) {code_in_use, step} <= '0;
    else if (advance) {code_in_use, step} <= {issue, !issue || is_last ? STEP_BITS'(0) : step + 1'b1};
  end

  function automatic [LINE-1:0] extract_field_row(input [ROW-1:0] row, input [ACROSS_BITS-1:0] across);
    logic [ROW-1:0] shifted;
    shifted = row;
    for (int b = ACROSS_BITS - 1; b >= 0; b--) if (across[b]) shifted = shifted >> (STRIDE * CHANNELS << b);
    extract_field_row = shifted[LINE-1:0];
  endfunction

  for (genvar l = 0; l < LANES; l++) begin : lane
    logic [TOP_BITS+ACROSS_BITS+TAPS*TAP_BITS-1:0] wiring[STEPS];
    logic [TOP_BITS-1:0] top;
    logic [ACROSS_BITS-1:0] across;
    logic [TAPS*TAP_BITS-1:0] read_taps, taps;
    logic [FIELD*LINE-1:0] field;
    logic [TAPS-1:0] address_bits;

    assign top_rows[l*TOP_BITS+:TOP_BITS] = top;
    assign lookup_address[l*TAPS+:TAPS] = address_bits;
    always_ff @(posedge clk) begin
      if (write_valid && write_lane == LANE_BITS'(l))
        wiring[write_step] <= {write_top, write_across, write_taps};
      if (advance) begin
        {top, across, read_taps} <= wiring[step];
        taps <= read_taps;
        for (int row = 0; row < FIELD; row++)
          field[row*LINE+:LINE] <= extract_field_row(rows[(l*FIELD+row)*ROW+:ROW], across);
        for (int tap = 0; tap < TAPS; tap++) address_bits[tap] <= field[taps[tap*TAP_BITS+:TAP_BITS]];
      end
    end
  end
endmodule
