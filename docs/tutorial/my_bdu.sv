// A two-stage pipelined BDU with BitNN's truncated bound. It has no ready signal, and contains one deliberate bug.
module my_bdu #(
    parameter W = 16,  // coordinate width in bits
    parameter D = 3
) (
    input  wire        clock,
    input  wire        rst_n,
    input  wire        en,
    input  wire        new_point,
    input  wire        new_level,
    input  wire        level_end,
    input  wire [ 7:0] dim,
    input  wire [ 4:0] bit_number,
    input  wire        q,
    input  wire        r,
    input  wire [47:0] limit,
    input  wire        test_mode,
    output reg         done,
    output reg         alive,
    output reg  [47:0] bound
);
  // Stage 1: update the per-dimension difference of the bits received so far.
  reg signed [W:0] f[0:D-1];
  wire signed [1:0] e = {1'b0, q} - {1'b0, r};
  wire signed [W:0] old_f = bit_number == W - 1 ? 0 : f[dim];
  wire signed [W:0] new_f = 2 * old_f + e;
  wire [W:0] size = new_f < 0 ? -new_f : new_f;
  reg signed [47:0] gain;
  reg [47:0] h, limit_1;
  reg [2:0] flags_1;
  reg en_1;

  always @(posedge clock) begin
    if (en) f[dim] <= new_f;
    gain <= e * e + 4 * e * old_f;
    h <= size == 0 || bit_number == 0 ? 0 : 2 * size - 1;
    {flags_1, limit_1} <= {level_end, new_level, new_point, limit};
  end

  // Stage 2: accumulate over the dimensions and compare the bound with the threshold.
  reg [2*W-1:0] distance;
  reg [47:0] correction;
  wire [47:0] carried = flags_1[0] ? 0 : flags_1[1] ? 4 * distance : distance;
  wire [47:0] new_correction = (flags_1[1] ? 0 : correction) + h;
  wire [47:0] new_bound = carried + gain - new_correction;

  always @(posedge clock)
    if (en_1) begin
      distance <= carried + gain;
      correction <= new_correction;
      bound <= new_bound;
      alive <= new_bound <= limit_1;
    end

  always @(posedge clock or negedge rst_n)
    if (!rst_n) {en_1, done} <= 0;
    else {en_1, done} <= {en && !test_mode, en_1 && flags_1[2]};
endmodule
