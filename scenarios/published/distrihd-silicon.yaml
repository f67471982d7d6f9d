# Area and power of inference alone, at the 2.38 million images/s of hdc-silicon.yaml.
extends: distrihd-mnist.yaml
model: {pool: 1, field: 8, stride: 2, thresholds: [4, 16, 64, 144], address_bits: 5}
training: {engine: host}
hardware:
  controller: {transfer_width: 8 B}
  thermometer: {lanes: 4}
  encoder: {pattern_lanes: 1}
