// Zero-latency adapter between the array and a user's BDU. Buffers an input bit that the BDU is not ready
// for, and buffers each result, so that the BDU needs no out_ready and need not hold its outputs. Also checks
// that the BDU outputs exactly one result per level, not before the level's last bit.
module nearsim_bdu_adapter #(
    parameter int IN_BITS  = 8,
    parameter int OUT_BITS = 8
) (
    input  logic                clk,
    input  logic                reset,
    input  logic                in_valid,
    output logic                in_ready,
    input  logic [ IN_BITS-1:0] in_data,
    input  logic                in_last,
    output logic                out_valid,
    input  logic                out_ready,
    output logic [OUT_BITS-1:0] out_data,
    output logic                bdu_in_valid,
    input  logic                bdu_in_ready,
    output logic [ IN_BITS-1:0] bdu_in_data,
    input  logic                bdu_out_valid,
    input  logic [OUT_BITS-1:0] bdu_out_data,
    output logic                unexpected_valid,  // bdu_out_valid without a pending request
    output logic                transfer_pending   // an input bit or a result is pending
);
  logic in_buffer_valid, out_buffer_valid, response_pending;
  logic [IN_BITS-1:0] in_buffer;
  logic [OUT_BITS-1:0] out_buffer;
  wire request_fire = in_valid && in_ready && in_last;

  assign in_ready = !in_buffer_valid;
  assign bdu_in_valid = in_buffer_valid || in_valid;
  assign bdu_in_data = in_buffer_valid ? in_buffer : in_data;
  assign out_valid = out_buffer_valid || bdu_out_valid;
  assign out_data = bdu_out_valid && !out_buffer_valid ? bdu_out_data : out_buffer;
  assign unexpected_valid = bdu_out_valid && !response_pending && !request_fire;
  assign transfer_pending = in_buffer_valid || response_pending;

  always_ff @(posedge clk) begin
    in_buffer_valid <= !reset && bdu_in_valid && !bdu_in_ready;
    out_buffer_valid <= !reset && out_valid && !out_ready;
    response_pending <=
        !reset && (bdu_out_valid ? response_pending && request_fire : response_pending || request_fire);
    in_buffer <= bdu_in_data;
    out_buffer <= out_data;
  end

`ifndef NEARSIM_MODEL
  always @(posedge clk) if (!reset && unexpected_valid)
    $fatal(1, "FAIL: out_valid is 1 without a pending request in %m");
`endif
endmodule
