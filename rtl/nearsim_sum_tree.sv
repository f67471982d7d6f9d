// Binary adder tree with a pipeline register after every LEVELS adder levels, so the latency is
// ceil(log2(INPUTS) / LEVELS) cycles. With LEVELS = 0, the tree is combinational.
module nearsim_sum_tree #(
    parameter int INPUTS = 16,
    parameter int IN_BITS = 1,
    parameter bit SIGNED = 0,
    parameter int LEVELS = 2,
    parameter int OUT_BITS = IN_BITS + $clog2(INPUTS)
) (
    // verilator lint_off UNUSEDSIGNAL
    input  logic                      clk,
    input  logic                      advance,
    // verilator lint_on UNUSEDSIGNAL
    input  logic [INPUTS*IN_BITS-1:0] terms,
    output logic [      OUT_BITS-1:0] sum
);
  localparam int DEPTH = $clog2(INPUTS);

  for (genvar s = 0; s <= DEPTH; s++) begin : level
    localparam int COUNT = (INPUTS - 1) / (1 << s) + 1, W = IN_BITS + s;
    wire [COUNT*W-1:0] sums;

    if (s == 0) begin : leaves
      assign sums = terms;
    end else begin : adders
      localparam int PREVIOUS_COUNT = (INPUTS - 1) / (1 << s - 1) + 1, V = W - 1;

      function automatic [COUNT*W-1:0] add_pairs(input [2*COUNT*V-1:0] operands);
        for (int i = 0; i < COUNT; i++)
          add_pairs[i*W+:W] = {SIGNED & operands[2*i*V+V-1], operands[2*i*V+:V]} +
              {SIGNED & operands[2*i*V+2*V-1], operands[2*i*V+V+:V]};
      endfunction

      wire [PREVIOUS_COUNT*V-1:0] previous_sums = level[s-1].sums;
      if (LEVELS > 0 && (s == DEPTH || s % (LEVELS > 0 ? LEVELS : 1) == 0)) begin : registered
        logic [COUNT*W-1:0] totals;
        always_ff @(posedge clk) if (advance) totals <= add_pairs((2 * COUNT * V)'(previous_sums));
        assign sums = totals;
      end else begin : direct
        assign sums = add_pairs((2 * COUNT * V)'(previous_sums));
      end
    end
  end
  assign sum = level[DEPTH].sums;
endmodule
