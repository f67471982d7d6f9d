# SpecNN: BitNN with the threshold initialised from earlier queries. The running mean reduces recall.
extends: bitnn.yaml
hardware:
  threshold:
    previous_knn: true
    running_mean: {window: 10, multiplier: 2}
