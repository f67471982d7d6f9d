# Binary classification of each pair of Fashion-MNIST classes, from a random training subset stored in MRAM.
version: 1
pipeline: knn_nvm
experiment: pairs
repeats: 10
k: 5
sample_sizes: [5, 10, 25, 50, 100, 250, 1000]
data:
  reference:
    path: /usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz
    labels: /usr/share/datasets/fashion-mnist/train-labels-idx1-ubyte.gz
  queries:
    path: /usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz
    labels: /usr/share/datasets/fashion-mnist/t10k-labels-idx1-ubyte.gz
technology: 45nm_lstp
hardware:
  clock: 200 MHz
  learner: {lanes: 8}
  store: {preset: mram, size: 4 MiB}
