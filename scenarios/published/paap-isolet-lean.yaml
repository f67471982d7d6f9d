# The lowest-energy crossbar evaluated that reaches 95% accuracy on held-out ISOLET training data:
# one slice of 4-bit cells, 3-bit inputs in one read, and 6-bit ADCs.
extends: paap-isolet.yaml
hardware:
  predictor: none
  crossbar: {weight_bits: 4, cell_bits: 4, input_bits: 3, dac_bits: 3, adc_bits: 6, pairs_per_adc: 13}
