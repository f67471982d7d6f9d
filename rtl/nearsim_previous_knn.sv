// Stores K points per column and outputs their exact distances to a query, one per cycle.
module nearsim_previous_knn #(
    parameter int K = 8,
    parameter int COLUMNS = 1,
    parameter int BITS = 16,
    parameter int DIMENSIONS = 3,
    parameter int INDEX_BITS = 17,
    parameter int DISTANCE_BITS = 2 * BITS + $clog2(DIMENSIONS)
) (
    input  logic                                 clk,
    input  logic                                 reset,
    input  logic                                 fill_valid,
    output logic                                 fill_ready,
    input  logic [     COLUMNS*K*INDEX_BITS-1:0] fill_index,
    input  logic [COLUMNS*K*DIMENSIONS*BITS-1:0] fill_point,
    input  logic                                 query_valid,
    output logic                                 query_ready,
    input  logic [                  COLUMNS-1:0] query_active,
    input  logic [  COLUMNS*DIMENSIONS*BITS-1:0] query_point,
    input  logic [    COLUMNS*DISTANCE_BITS-1:0] query_cap,
    output logic                                 offer_valid,
    input  logic                                 offer_ready,
    output logic [                  COLUMNS-1:0] offer_present,
    output logic [    COLUMNS*DISTANCE_BITS-1:0] offer_distance,
    output logic [       COLUMNS*INDEX_BITS-1:0] offer_index,
    output logic [                  COLUMNS-1:0] offer_exact,
    output logic                                 offer_last
);
  localparam int W = DISTANCE_BITS, I = INDEX_BITS, POINT_BITS = DIMENSIONS * BITS;
  localparam int RANK_BITS = K > 1 ? $clog2(K) : 1;

  logic [RANK_BITS-1:0] rank;  // index of the next point
  logic [COLUMNS*K*I-1:0] indices;
  logic [COLUMNS*K*POINT_BITS-1:0] points;
  logic [COLUMNS*POINT_BITS-1:0] queries;
  logic [COLUMNS*W-1:0] caps;
  wire query_fire = query_valid && query_ready;
  wire advance = query_fire || (offer_valid && offer_ready && !offer_last);
  wire is_last_rank = rank == RANK_BITS'(K - 1);

  function automatic [POINT_BITS-1:0] compute_abs_differences(
      input [POINT_BITS-1:0] a, input [POINT_BITS-1:0] b);
    logic [BITS:0] difference;
    for (int d = 0; d < DIMENSIONS; d++) begin
      difference = {1'b0, a[d*BITS+:BITS]} - {1'b0, b[d*BITS+:BITS]};
      compute_abs_differences[d*BITS+:BITS] = difference[BITS] ? -difference[BITS-1:0] : difference[BITS-1:0];
    end
  endfunction

  function automatic [W-1:0] sum_squares(input [POINT_BITS-1:0] values);
    sum_squares = 0;
    for (int d = 0; d < DIMENSIONS; d++)
      sum_squares = sum_squares + values[d*BITS+:BITS] * values[d*BITS+:BITS];
  endfunction

  assign {fill_ready, query_ready} = {!offer_valid, !offer_valid && !fill_valid};

  always_ff @(posedge clk) begin
    if (fill_valid && fill_ready) {indices, points} <= {fill_index, fill_point};
    if (query_fire) {offer_present, queries, caps} <= {query_active, query_point, query_cap};
    if (advance) {offer_last, rank} <= {is_last_rank, is_last_rank ? RANK_BITS'(0) : rank + 1'b1};
    offer_valid <= advance || (offer_valid && !offer_ready);
    if (reset) {offer_valid, rank} <= '0;
  end

  for (genvar c = 0; c < COLUMNS; c++) begin : column
    wire [POINT_BITS+I-1:0] entries[K];
    for (genvar r = 0; r < K; r++) begin : each
      assign entries[r] = {points[(c*K+r)*POINT_BITS+:POINT_BITS], indices[(c*K+r)*I+:I]};
    end
    wire [POINT_BITS+I-1:0] selected_entry = entries[rank];
    wire [POINT_BITS-1:0] query =
        offer_valid ? queries[c*POINT_BITS+:POINT_BITS] : query_point[c*POINT_BITS+:POINT_BITS];
    // The differences are registered one cycle before the output beat, which leaves a full cycle for
    // squaring.
    logic [POINT_BITS-1:0] abs_differences;
    logic [I-1:0] index;
    wire [W-1:0] distance = sum_squares(abs_differences);

    always_ff @(posedge clk)
      if (advance)
        {abs_differences, index} <=
            {compute_abs_differences(query, selected_entry[I+:POINT_BITS]), selected_entry[I-1:0]};
    assign offer_index[c*I+:I] = index;
    assign offer_distance[c*W+:W] = distance;
    assign offer_exact[c] = distance <= caps[c*W+:W];
  end
endmodule
