// One insertion sorter per column. Accepts one candidate per cycle, compares it with all K slots in parallel,
// and outputs the slots on `sorted` INSERT_LATENCY + 1 cycles after the last candidate of a drain.
module nearsim_topk #(
    parameter int K = 8,
    parameter int COLUMNS = 1,
    parameter int DISTANCE_BITS = 34,
    parameter int INDEX_BITS = 17,
    parameter int INSERT_LATENCY = 0
) (
    input  logic                               clk,
    input  logic                               reset,
    input  logic                               clear_valid,
    output logic                               clear_ready,
    input  logic                               load_valid,
    output logic                               load_ready,
    input  logic [COLUMNS*K*DISTANCE_BITS-1:0] load_distance,
    input  logic [   COLUMNS*K*INDEX_BITS-1:0] load_index,
    input  logic [              COLUMNS*K-1:0] load_exact,
    input  logic                               offer_valid,
    output logic                               offer_ready,
    input  logic [                COLUMNS-1:0] offer_present,
    input  logic [  COLUMNS*DISTANCE_BITS-1:0] offer_distance,
    input  logic [     COLUMNS*INDEX_BITS-1:0] offer_index,
    input  logic [                COLUMNS-1:0] offer_exact,
    input  logic                               offer_last,
    output logic                               sorted_valid,
    input  logic                               sorted_ready,
    output logic [              COLUMNS*K-1:0] sorted_present,
    output logic [COLUMNS*K*DISTANCE_BITS-1:0] sorted_distance,
    output logic [   COLUMNS*K*INDEX_BITS-1:0] sorted_index,
    output logic [              COLUMNS*K-1:0] sorted_exact
);
  localparam int W = DISTANCE_BITS, I = INDEX_BITS;
  localparam int ENTRY_BITS = W + I + 1;  // {distance, index, exact}

  logic busy;  // high from the last candidate of a drain until the `sorted` beat is accepted
  wire  ready = !busy || (sorted_valid && sorted_ready);
  wire  offer_fire = offer_valid && ready;
  wire  inserting_last;

  assign {clear_ready, load_ready, offer_ready} = {3{ready}};

  nearsim_delay #(.WIDTH(1), .CYCLES(INSERT_LATENCY)) last_delay (
      .clk, .reset, .advance(1'b1), .in(offer_fire && offer_last), .out(inserting_last));

  always_ff @(posedge clk) begin
    busy <= !reset && (!ready || (offer_fire && offer_last));
    sorted_valid <= !reset && (inserting_last || (sorted_valid && !sorted_ready));
  end

  for (genvar c = 0; c < COLUMNS; c++) begin : column
    wire present;
    wire [ENTRY_BITS-1:0] candidate;
    wire [K-1:0] same_index, precedes;
    wire [ENTRY_BITS:0] slots[K];
    wire insert_enable = present && same_index == 0;

    nearsim_delay #(.WIDTH(1), .CYCLES(INSERT_LATENCY)) present_delay (
        .clk, .reset, .advance(1'b1), .in(offer_fire && offer_present[c]), .out(present));
    nearsim_delay #(.WIDTH(ENTRY_BITS), .CYCLES(INSERT_LATENCY)) entry_delay (
        .clk, .reset(1'b0), .advance(1'b1),
        .in({offer_distance[c*W+:W], offer_index[c*I+:I], offer_exact[c]}), .out(candidate));

    for (genvar p = 0; p < K; p++) begin : place
      localparam int SLOT = c * K + p, PREVIOUS = p > 0 ? p - 1 : 0;
      logic occupied;
      logic [ENTRY_BITS-1:0] entry;
      wire [ENTRY_BITS:0] incoming = p > 0 && precedes[PREVIOUS] ? slots[PREVIOUS] : {1'b1, candidate};

      assign slots[p] = {occupied, entry};
      assign same_index[p] = occupied && entry[I:1] == candidate[I:1];
      assign precedes[p] = !occupied || candidate[ENTRY_BITS-1:1] < entry[ENTRY_BITS-1:1];
      assign sorted_present[SLOT] = occupied;
      assign {sorted_distance[SLOT*W+:W], sorted_index[SLOT*I+:I], sorted_exact[SLOT]} = entry;

      always_ff @(posedge clk) begin
        if (load_valid && ready)
          {occupied, entry} <= {1'b1, load_distance[SLOT*W+:W], load_index[SLOT*I+:I], load_exact[SLOT]};
        else if (insert_enable && precedes[p]) {occupied, entry} <= incoming;
        if (reset || (clear_valid && ready)) occupied <= 1'b0;
      end
    end
  end
endmodule
