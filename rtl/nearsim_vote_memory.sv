// DistriHD vote tables, with one bank per lane and row. A pattern votes for a class if the class bit is set
// in the word of every row. With SPARSE, a bank stores only the words whose `mask` bit is set; the others
// read as 0.
module nearsim_vote_memory #(
    parameter int PATTERNS = 8,
    parameter int ROWS = 2,
    parameter int ADDRESS_BITS = 3,
    parameter int CLASSES = 4,
    parameter int LANES = 2,
    parameter bit SPARSE = 0,
    parameter int STEP_BITS = 2,
    parameter int BANK_BITS = 2,
    parameter int ENTRY_BITS = STEP_BITS + ADDRESS_BITS,
    parameter int MASK_BITS = ADDRESS_BITS > 5 ? 32 : 1 << ADDRESS_BITS,
    parameter int VOTE_BITS = $clog2(PATTERNS + 1)
) (
    input  logic                               clk,
    input  logic                               reset,
    input  logic                               write_valid,
    output logic                               write_ready,
    input  logic [              BANK_BITS-1:0] write_bank,   // lane * ROWS + row
    input  logic [             ENTRY_BITS-1:0] write_entry,  // {step, address}, or with SPARSE its rank
    input  logic [                CLASSES-1:0] write_word,
    // verilator lint_off UNUSEDSIGNAL
    input  logic                               mask_valid,
    output logic                               mask_ready,
    input  logic [              BANK_BITS-1:0] mask_bank,
    input  logic [             ENTRY_BITS-1:0] mask_entry,   // first of the MASK_BITS entries
    input  logic [              MASK_BITS-1:0] mask_kept,
    input  logic [             ENTRY_BITS-1:0] mask_rank,    // stored words of the bank before mask_entry
    // verilator lint_on UNUSEDSIGNAL
    input  logic                               lookup_valid,
    output logic                               lookup_ready,
    input  logic [LANES*ROWS*ADDRESS_BITS-1:0] lookup_address,
    input  logic                               lookup_last,
    output logic                               votes_valid,
    input  logic                               votes_ready,
    output logic [      CLASSES*VOTE_BITS-1:0] votes_count
);
  localparam int STEPS = (PATTERNS + LANES - 1) / LANES, OFFSET_BITS = $clog2(MASK_BITS);

  logic [STEP_BITS-1:0] step;
  logic is_first_step;
  wire [LANES*CLASSES-1:0] lane_votes;
  wire read_valid, read_last, vote_valid, vote_last;
  wire advance = !votes_valid || votes_ready;

  assign {write_ready, mask_ready, lookup_ready} = {2'b11, advance};

  nearsim_delay #(.WIDTH(2), .CYCLES(SPARSE ? 2 : 1)) reading (
      .clk, .reset, .advance, .in({lookup_valid, lookup_last}), .out({read_valid, read_last}));
  nearsim_delay #(.WIDTH(2), .CYCLES(1)) casting (
      .clk, .reset, .advance, .in({read_valid, read_last}), .out({vote_valid, vote_last}));

  function automatic [CLASSES-1:0] and_rows(input [ROWS*CLASSES-1:0] words);
    and_rows = {CLASSES{1'b1}};
    for (int row = 0; row < ROWS; row++) and_rows = and_rows & words[row*CLASSES+:CLASSES];
  endfunction

  function automatic [VOTE_BITS-1:0] count_votes(input [LANES*CLASSES-1:0] votes, input int label);
    count_votes = 0;
    for (int l = 0; l < LANES; l++) count_votes = count_votes + VOTE_BITS'(votes[l*CLASSES+label]);
  endfunction

  for (genvar l = 0; l < LANES; l++) begin : lane
    wire [ROWS*CLASSES-1:0] words;
    logic [CLASSES-1:0] vote;

    for (genvar r = 0; r < ROWS; r++) begin : bank
      localparam int BANK_INDEX = l * ROWS + r;
      logic [CLASSES-1:0] table_words[1<<ENTRY_BITS];
      logic [CLASSES-1:0] word;
      wire [ENTRY_BITS-1:0] entry = {step, lookup_address[BANK_INDEX*ADDRESS_BITS+:ADDRESS_BITS]};
      wire [ENTRY_BITS-1:0] position;
      wire is_stored;

      if (SPARSE) begin : sparse
        logic [MASK_BITS+ENTRY_BITS-1:0] masks[1<<ENTRY_BITS-OFFSET_BITS];
        logic [MASK_BITS-1:0] mask;
        logic [ENTRY_BITS-1:0] rank;
        logic [OFFSET_BITS-1:0] mask_offset;
        logic was_stored;
        wire [OFFSET_BITS:0] stored_below;
        nearsim_sum_tree #(.INPUTS(MASK_BITS), .LEVELS(0)) counter (
            .clk, .advance, .terms(mask & ~({MASK_BITS{1'b1}} << mask_offset)), .sum(stored_below));
        assign position = rank + ENTRY_BITS'(stored_below);
        assign is_stored = was_stored;
        always_ff @(posedge clk) begin
          if (mask_valid && mask_bank == BANK_BITS'(BANK_INDEX))
            masks[mask_entry[ENTRY_BITS-1:OFFSET_BITS]] <= {mask_kept, mask_rank};
          if (advance) {mask, rank, mask_offset, was_stored} <=
              {masks[entry[ENTRY_BITS-1:OFFSET_BITS]], entry[OFFSET_BITS-1:0], mask[mask_offset]};
        end
      end else begin : dense
        assign {position, is_stored} = {entry, 1'b1};
      end

      assign words[r*CLASSES+:CLASSES] = is_stored ? word : '0;
      always_ff @(posedge clk) begin
        if (write_valid && write_bank == BANK_BITS'(BANK_INDEX)) table_words[write_entry] <= write_word;
        if (advance) word <= table_words[position];
      end
    end

    assign lane_votes[l*CLASSES+:CLASSES] = vote;
    always_ff @(posedge clk)
      if (advance) vote <= read_last && (STEPS - 1) * LANES + l >= PATTERNS ? '0 : and_rows(words);
  end

  always_ff @(posedge clk) begin
    if (reset) {step, is_first_step, votes_valid} <= {STEP_BITS'(0), 2'b10};
    else if (advance) begin
      if (lookup_valid) step <= lookup_last ? '0 : step + 1'b1;
      {is_first_step, votes_valid} <= {vote_valid ? vote_last : is_first_step, vote_valid && vote_last};
    end
    if (advance && vote_valid)
      for (int c = 0; c < CLASSES; c++)
        votes_count[c*VOTE_BITS+:VOTE_BITS] <=
            (is_first_step ? '0 : votes_count[c*VOTE_BITS+:VOTE_BITS]) + count_votes(lane_votes, c);
  end
endmodule
