// Behavioural model of the SRAM that stores a thermometer code, banked by image row. Each read port returns
// ROWS_READ rows of one level, starting at `top` = level * HEIGHT + row.
module nearsim_code_store #(
    parameter int HEIGHT = 6,
    parameter int ROW = 6,
    parameter int LEVELS = 2,
    parameter int PLANE_BITS = 64,
    parameter int READERS = 2,
    parameter int ROWS_READ = 3,
    parameter int TOP_BITS = 4
) (
    input  logic                             clk,
    input  logic                             write,
    input  logic [    LEVELS*PLANE_BITS-1:0] code_bits,
    input  logic [     READERS*TOP_BITS-1:0] top_rows,
    output logic [READERS*ROWS_READ*ROW-1:0] rows
);
  logic [LEVELS*PLANE_BITS-1:0] code;

  always_ff @(posedge clk) if (write) code <= code_bits;

  for (genvar r = 0; r < READERS; r++) begin : reader
    wire [31:0] top = 32'(top_rows[r*TOP_BITS+:TOP_BITS]);
    assign rows[r*ROWS_READ*ROW+:ROWS_READ*ROW] = code[top/HEIGHT*PLANE_BITS+top%HEIGHT*ROW+:ROWS_READ*ROW];
  end
endmodule
