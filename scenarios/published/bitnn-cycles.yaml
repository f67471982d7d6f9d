# BitNN on the synthetic data of SpecNN's authors, who report 4,746,205 cycles.
# Their count excludes transfer cycles.
version: 1
pipeline: knn
k: 3
data:
  reference: {path: "${NEARSIM_DATA}/points/specnn/reference.csv"}
  queries: {path: "${NEARSIM_DATA}/points/specnn/queries.csv"}
hardware:
  array: {lanes: 64, bits: 32}
  topk: {drain: all}
