# BitNN on the example's custom eDRAM block.
version: 1
pipeline: knn
data:
  reference: {generate: {kind: uniform, points: 2000, dimensions: 3}}
  queries: {generate: {kind: uniform, points: 50, dimensions: 3}}
hardware:
  memory: {type: edram, refresh_interval: 200}
  scratchpad: false
sweep:
  grid: {hardware.memory.refresh_interval: [20, 200]}
