# SpecNN's speculation trade-off: validity and cycles versus the running-mean multiplier.
extends: ../specnn.yaml
data:
  queries: {limit: 2000}
sweep:
  grid:
    hardware.threshold.running_mean.multiplier: [1, 1.5, 2, 3, 4, 6, 8, 16, 32]
    hardware.threshold.running_mean.window: [4, 10, 32]
  objectives: [min cycles, max valid_fraction]
  constraints: [recall >= 0.95]
