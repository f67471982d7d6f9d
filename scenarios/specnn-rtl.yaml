# SpecNN with its four blocks as RTL, each compared with its TLM reference model cycle by cycle.
# Requires Verilator.
extends: specnn.yaml
data:
  reference: {limit: 4096}
  queries: {limit: 64}
hardware:
  array: {lanes: 16, model: rtl}
  topk: {model: rtl}
  threshold:
    previous_knn: {model: rtl}
    running_mean: {model: rtl}
