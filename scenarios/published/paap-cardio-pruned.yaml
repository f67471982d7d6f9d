# Accuracy versus pruning of the HDC predictor, with a fixed fraction of samples routed to the crossbar.
extends: paap-cardio-gated.yaml
gate: {rule: share, share: 0.8}
hardware:
  predictor: hdc
  hdc_predictor: {pruning: 0.5}
