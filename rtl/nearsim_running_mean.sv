// One cycle after each recorded distance, outputs cap = floor(SIXTEENTHS / 16 * mean of the last WINDOW
// distances). The cap is all ones until the window is full, and on overflow.
module nearsim_running_mean #(
    parameter int COLUMNS = 1,
    parameter int DISTANCE_BITS = 34,
    parameter int WINDOW = 10,
    parameter int SIXTEENTHS = 32
) (
    input  logic                             clk,
    input  logic                             reset,
    input  logic                             clear_valid,
    output logic                             clear_ready,
    input  logic                             record_valid,
    output logic                             record_ready,
    input  logic [COLUMNS*DISTANCE_BITS-1:0] record_distance,
    output logic                             cap_valid,
    input  logic                             cap_ready,
    output logic [COLUMNS*DISTANCE_BITS-1:0] cap_value
);
  localparam int W = DISTANCE_BITS, SUM_BITS = W + $clog2(WINDOW);
  localparam int SLOT_BITS = WINDOW > 1 ? $clog2(WINDOW) : 1;
  // With FRACTION_BITS fraction bits, the rounded-up reciprocal gives the exact quotient for every sum.
  localparam int FRACTION_BITS = SUM_BITS + $clog2(16 * WINDOW), PRODUCT_BITS = FRACTION_BITS + W + 33;
  localparam logic [PRODUCT_BITS-1:0] DIVISOR = PRODUCT_BITS'(16 * WINDOW);
  localparam logic [PRODUCT_BITS-1:0] FACTOR =
      ((PRODUCT_BITS'(SIXTEENTHS) << FRACTION_BITS) + DIVISOR - 1) / DIVISOR;

  logic full;
  logic [SLOT_BITS-1:0] slot;
  wire ready = !cap_valid || cap_ready;
  wire clear_fire = reset || (clear_valid && ready);
  wire record_fire = record_valid && ready;
  wire is_last_slot = slot == SLOT_BITS'(WINDOW - 1);

  assign {clear_ready, record_ready} = {2{ready}};

  always_ff @(posedge clk) begin
    cap_valid <= !reset && (record_fire || !ready);
    if (clear_fire) {full, slot} <= '0;
    else if (record_fire) {full, slot} <= {full || is_last_slot, is_last_slot ? SLOT_BITS'(0) : slot + 1'b1};
  end

  for (genvar c = 0; c < COLUMNS; c++) begin : column
    logic [W-1:0] history[WINDOW];
    logic [SUM_BITS-1:0] sum;
    wire [W-1:0] newest = record_distance[c*W+:W];
    wire [W-1:0] oldest = full ? history[slot] : '0;
    wire [PRODUCT_BITS-1:0] scaled = (PRODUCT_BITS'(sum) * FACTOR) >> FRACTION_BITS;

    assign cap_value[c*W+:W] = full && scaled[PRODUCT_BITS-1:W] == 0 ? scaled[W-1:0] : {W{1'b1}};
    always_ff @(posedge clk) begin
      if (record_fire) history[slot] <= newest;
      if (clear_fire) sum <= '0;
      else if (record_fire) sum <= sum + SUM_BITS'(newest) - SUM_BITS'(oldest);
    end
  end
endmodule
