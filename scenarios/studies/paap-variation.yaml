# PAAP-HD versus crossbar cell variation, with the margin predictor and with a pruned HDC predictor.
# All points share one trained teacher and crossbar model.
extends: ../paap-hd.yaml
data:
  train: {limit: 20000}
  test: {limit: 2000}
gate: {held_out: 4000}
sweep:
  list:
    - {name: margin, hardware.predictor: margin}
    - {name: HDC, hardware.predictor: hdc, hardware.hdc_predictor.pruning: 0}
    - {name: HDC pruned 50%, hardware.predictor: hdc, hardware.hdc_predictor.pruning: 0.5}
    - {name: HDC pruned 90%, hardware.predictor: hdc, hardware.hdc_predictor.pruning: 0.9}
  grid:
    hardware.crossbar.sigma: [0, 0.05, 0.1, 0.2, 0.4]
  objectives: [max crossbar_share, max accuracy, min energy_per_sample_pj]
