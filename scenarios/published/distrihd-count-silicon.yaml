# Inference area and power of DistriHD with 1/27.6 of the baseline's memory.
# Published: 9.9 times less area and 28.8 times less power than the baseline.
extends: distrihd-count-mnist.yaml
model: {address_bits: 8}
training: {engine: host}
hardware:
  clock: 278.6 MHz
  controller: {transfer_width: 8 B}
  pool: {lanes: 8}
  thermometer: {lanes: 2}
  encoder: {pattern_lanes: 1}
