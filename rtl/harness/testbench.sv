// Drives the input beats of a vectors file into nearsim_top and checks the output beats against the file. The
// DUT may have any latency. +vectors=FILE selects the file. Prints PASS, or stops with $fatal.
//
// After the header line, each line is one beat: stream index, number of earlier beats in the opposite
// direction, cycle in the reference model, data, and compare mask. The last line is "end", the beat count,
// and 1 if the file has every output beat of its input beats.
module nearsim_testbench;
  import nearsim_vectors::*;
  localparam int BITS = INPUT_BITS > OUTPUT_BITS ? INPUT_BITS : OUTPUT_BITS;
  localparam int HALF_CYCLE = 50;  // nanoseconds; long enough for a delay such as #1 in the DUT to expire
  localparam int TRAILING_CHECK_CYCLES = 64;

  logic clk = 0;
  logic [INPUT_BITS-1:0] inputs = 0;
  wire [OUTPUT_BITS-1:0] outputs;
  nearsim_top top (.clk, .inputs, .outputs);

  // Each output stream has its own file reader. Reader STREAMS reads the beats of all input streams in order.
  int file[STREAMS+1], line[STREAMS+1], stream[STREAMS+1], preceding_beat_count[STREAMS+1];
  longint cycle[STREAMS+1];
  logic [BITS-1:0] data[STREAMS+1], compare_mask[STREAMS+1];
  logic [STREAMS:0] has_beat = 0;
  int accepted_input_count = 0, driven_input_count = 0, received_output_count = 0;
  int idle_cycles = 0, is_complete = 1;
  string path;

  task automatic open_file(input int reader);
    int fd, version;
    fd = $fopen(path, "r");
    if (fd == 0) $fatal(1, "cannot open %s", path);
    if ($fscanf(fd, "nearsim-vectors %d", version) != 1 || version != 2 || $fgetc(fd) != "\n")
      $fatal(1, "%s: expected the header 'nearsim-vectors 2'", path);
    file[reader] = fd;
    line[reader] = 1;
  endtask

  // Reads the next line. `has_more` is 0 for the end line.
  task automatic read_line(input int reader, output logic has_more);
    integer fd, s, preceding_count;
    logic [63:0] word, beat_cycle;
    logic [BITS-1:0] beat_data, beat_mask;
    logic is_valid;
    fd = file[reader];
    line[reader] = line[reader] + 1;
    if ($fscanf(fd, "%s", word) != 1) $fatal(1, "FAIL: %s is truncated: no end line", path);
    has_more = word != "end";
    if (has_more) begin
      is_valid = $sscanf(word, "%d", s) == 1 &&
          $fscanf(fd, "%d %d %h %h", preceding_count, beat_cycle, beat_data, beat_mask) == 4;
      is_valid = is_valid && s >= 0 && s < STREAMS && preceding_count >= 0 &&
          ^{beat_cycle, beat_data, beat_mask} !== 1'bx;
    end else begin
      is_valid = $fscanf(fd, "%d %d", s, is_complete) == 2;
    end
    if (is_valid !== 1'b1 || $fgetc(fd) != "\n") $fatal(1, "FAIL: %s:%0d is malformed", path, line[reader]);
    if (!has_more) begin
      if (s !== line[reader] - 2)
        $fatal(1, "FAIL: %s has %0d beats, but its end line declares %0d", path, line[reader] - 2, s);
      if ($fgetc(fd) >= 0) $fatal(1, "FAIL: %s has data after its end line", path);
    end
    stream[reader] = s;
    preceding_beat_count[reader] = preceding_count;
    cycle[reader] = beat_cycle;
    data[reader] = beat_data;
    compare_mask[reader] = beat_mask;
  endtask

  task automatic read_beat(input int reader);
    logic has_more;
    has_beat[reader] = 0;
    has_more = 1;
    while (has_more && !has_beat[reader]) begin
      read_line(reader, has_more);
      if (has_more)
        has_beat[reader] = IS_OUTPUT[stream[reader]] ? stream[reader] == reader : reader == STREAMS;
    end
  endtask

  task automatic report_mismatch(input int s, input logic [BITS-1:0] actual, input logic [BITS-1:0] expected);
    logic [NAME_BITS-1:0] name;
    logic [31:0] offset, width, count;
    logic [127:0] actual_value, expected_value, mask;
    int position, element;
    position = 0;
    while (actual[position] === expected[position]) position++;
    {name, offset, width, count} = get_field(s, position);
    element = (position - offset) / width;
    mask = ~({128{1'b1}} << width);
    actual_value = (actual >> offset + element * width) & mask;
    expected_value = (expected >> offset + element * width) & mask;
    if (count == 1)
      $fatal(1, "FAIL: reference model cycle %0d: %0s is %0d, expected %0d",
          cycle[s], name, actual_value, expected_value);
    else
      $fatal(1, "FAIL: reference model cycle %0d: %0s[%0d] is %0d, expected %0d",
          cycle[s], name, element, actual_value, expected_value);
  endtask

  task automatic monitor_output(input int s);
    logic [BITS-1:0] actual;
    actual = (outputs >> OFFSETS[32*s+:32]) & compare_mask[s];
    if (outputs[s] !== 1'b1) $fatal(1, "FAIL: %0s_valid is %b", get_stream_name(s), outputs[s]);
    if (has_beat[s]) begin
      if (driven_input_count < preceding_beat_count[s])
        $fatal(1, "FAIL: reference model cycle %0d: %0s_valid is 1 before the input beats were accepted",
               cycle[s], get_stream_name(s));
      if (actual !== data[s]) report_mismatch(s, actual, data[s]);
      received_output_count++;
      idle_cycles = 0;
      read_beat(s);
    end else if (is_complete != 0) begin
      $fatal(1, "FAIL: unexpected output transfer: %0s_valid=1, but %0s", get_stream_name(s),
             "the reference model has no pending transaction");
    end
  endtask

  task automatic monitor_input(input int s);
    if (outputs[s] !== 1'b1) $fatal(1, "FAIL: %0s_ready is %b", get_stream_name(s), outputs[s]);
    accepted_input_count++;
    idle_cycles = 0;
    read_beat(STREAMS);
  endtask

  task automatic run_cycle;
    logic [INPUT_BITS-1:0] next_inputs;
    next_inputs = INPUT_BITS'(IS_OUTPUT);
    if (has_beat[STREAMS] && received_output_count >= preceding_beat_count[STREAMS]) begin
      next_inputs = next_inputs | data[STREAMS] << OFFSETS[32*stream[STREAMS]+:32];
      next_inputs[stream[STREAMS]] = 1;
      driven_input_count = accepted_input_count + 1;
    end
    inputs = next_inputs;
    #HALF_CYCLE idle_cycles++;
    for (int s = 0; s < STREAMS; s++) begin
      if (inputs[s] && outputs[s] !== 1'b0) begin
        if (IS_OUTPUT[s]) monitor_output(s);
        else monitor_input(s);
      end
    end
    clk = 1;
    #HALF_CYCLE clk = 0;
  endtask

  task automatic report_timeout;
    int s;
    s = 0;
    while (s < STREAMS && (IS_OUTPUT[s] || !inputs[s])) s++;
    if (s < STREAMS)
      $fatal(1, "FAIL: timeout: %0s_ready not asserted in %0d cycles", get_stream_name(s), idle_cycles);
    s = 0;
    while (s < STREAMS && !(has_beat[s] && preceding_beat_count[s] <= accepted_input_count)) s++;
    $fatal(1, "FAIL: timeout: %0s_valid not asserted in %0d cycles", get_stream_name(s), idle_cycles);
  endtask

  initial begin
    if (!$value$plusargs("vectors=%s", path)) path = VECTORS;
    // A reader with the index of an input stream matches no beat, so it validates the entire file up front.
    for (int reader = 0; reader <= STREAMS; reader++) begin
      open_file(reader);
      read_beat(reader);
    end
    inputs[63] = 1;
    repeat (2 * RESET_CYCLES) #HALF_CYCLE clk = !clk;

    while (has_beat != 0) begin
      run_cycle;
      if (idle_cycles > TIMEOUT) report_timeout;
    end
    repeat (TRAILING_CHECK_CYCLES) run_cycle;
    if (received_output_count == 0) $fatal(1, "FAIL: %s has no output beats", path);
    $display("PASS: %0d output beats", received_output_count);
    $finish;
  end
endmodule
