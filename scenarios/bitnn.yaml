# BitNN: exact kNN search with one LiDAR frame as the references and the next frame as the queries.
version: 1
pipeline: knn
k: 8
data:
  reference: {generate: {kind: lidar, frame: 0}}
  queries: {generate: {kind: lidar, frame: 1}}
hardware:
  clock: 500 MHz
  array: {lanes: 64, columns: 1, bits: 16}
  topk: {drain: filtered}
  memory: {preset: ideal}
