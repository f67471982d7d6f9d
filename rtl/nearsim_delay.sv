// A shift register of CYCLES stages, enabled by `advance`. With CYCLES = 0, it is a wire.
module nearsim_delay #(
    parameter int WIDTH  = 1,
    parameter int CYCLES = 1
) (
    // verilator lint_off UNUSEDSIGNAL
    input  logic             clk,
    input  logic             reset,
    input  logic             advance,
    // verilator lint_on UNUSEDSIGNAL
    input  logic [WIDTH-1:0] in,
    output logic [WIDTH-1:0] out
);
  if (CYCLES == 0) begin : direct
    assign out = in;
  end else begin : registered
    logic [CYCLES*WIDTH-1:0] chain;
    wire [(CYCLES+1)*WIDTH-1:0] shifted = {chain, in};
    assign out = shifted[CYCLES*WIDTH+:WIDTH];
    always_ff @(posedge clk)
      if (reset) chain <= 0;
      else if (advance) chain <= shifted[CYCLES*WIDTH-1:0];
  end
endmodule
