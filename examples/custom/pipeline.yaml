# The example's custom pipeline.
version: 1
pipeline: radius
radius: 0.2
data:
  reference: {generate: {kind: uniform, points: 2000, dimensions: 3}}
  queries: {generate: {kind: uniform, points: 50, dimensions: 3}}
hardware:
  counter: {lanes: 16}
sweep:
  grid: {hardware.counter.lanes: [4, 16]}
