# A small kNN search in which my_bdu.sv implements each lane of the array.
version: 1
pipeline: knn
k: 3
data:
  reference: {generate: {kind: uniform, points: 200, dimensions: 3}}
  queries: {generate: {kind: uniform, points: 20, dimensions: 3}}
hardware:
  array:
    lanes: 4
    bits: 6
    model: rtl
    rtl:
      replaces: bdu
      sources: [my_bdu.sv]
      parameters: {W: BITS, D: DIMENSIONS}
      ports:
        clock: clk
        rst_n: ~reset
        en: in_valid
        new_point: in_first
        new_level: in_start
        level_end: in_last
        dim: in_dimension
        bit_number: "in_shift[2:0]"
        q: in_query
        r: in_reference
        limit: in_threshold
        test_mode: 0
        done: out_valid
        alive: ~out_stop
        bound: out_value
