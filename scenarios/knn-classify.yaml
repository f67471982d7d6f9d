# kNN classification of Fashion-MNIST with all 60,000 training images. `--set engine=host` runs it on the CPU.
version: 1
pipeline: knn
task: classify
k: 5
weights: uniform
data:
  reference:
    path: /usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz
    labels: /usr/share/datasets/fashion-mnist/train-labels-idx1-ubyte.gz
  queries:
    path: /usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz
    labels: /usr/share/datasets/fashion-mnist/t10k-labels-idx1-ubyte.gz
    limit: 500
hardware:
  clock: 500 MHz
  array: {lanes: 64, bits: 8}
  memory: {preset: ideal}
