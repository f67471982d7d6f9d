// Consumes one signed score per cycle and tracks the two highest. Two cycles after the last score, outputs
// the first class with the highest score, and accepts it if best - second >= threshold.
module nearsim_margin_predictor #(
    parameter int CLASS_BITS = 4
) (
    input  logic                  clk,
    input  logic                  reset,
    input  logic                  threshold_valid,
    output logic                  threshold_ready,
    input  logic [          31:0] threshold_value,
    input  logic                  score_valid,
    output logic                  score_ready,
    input  logic [          31:0] score_value,
    input  logic                  score_last,
    output logic                  verdict_valid,
    input  logic                  verdict_ready,
    output logic [CLASS_BITS-1:0] verdict_winner,
    output logic [          31:0] verdict_margin,
    output logic                  verdict_accepted
);
  logic [31:0] threshold;
  logic signed [31:0] best, second;
  logic [CLASS_BITS-1:0] label;
  logic scores_done;
  wire signed [31:0] score = score_value;
  wire [31:0] margin = best - second;
  wire score_fire = score_valid && score_ready;

  assign threshold_ready = !scores_done;
  assign score_ready = !scores_done && (!verdict_valid || verdict_ready);

  always_ff @(posedge clk) begin
    if (score_fire) begin
      if (label == 0 || score > best)
        {best, second, verdict_winner} <= {score, label == 0 ? 32'h8000_0000 : best, label};
      else if (score > second) second <= score;
      label <= score_last ? '0 : label + 1'b1;
    end
    if (threshold_valid && threshold_ready) threshold <= threshold_value;
    if (scores_done) {verdict_margin, verdict_accepted} <= {margin, margin >= threshold};
    scores_done <= score_fire && score_last;
    verdict_valid <= scores_done || (verdict_valid && !verdict_ready);
    if (reset) {threshold, label, scores_done, verdict_valid} <= '0;
  end
endmodule
