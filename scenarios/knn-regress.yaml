# kNN as a surrogate for f(x) = sum(x_i^2) in 16 dimensions. `--set engine=host` runs it on the CPU.
version: 1
pipeline: knn
task: regress
k: 32
weights: uniform
data:
  reference: {generate: {kind: function, function: circle, points: 1048576, frame: 0}}
  queries: {generate: {kind: function, function: circle, points: 1024, frame: 1}}
hardware:
  clock: 500 MHz
  array: {lanes: 64, bits: 16}
  memory: {preset: ideal}
