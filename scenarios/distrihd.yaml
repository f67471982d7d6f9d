# Based on DistriHD: Fashion-MNIST in 1/110 of binary HDC's memory, trained on the accelerator in one pass.
version: 1
pipeline: distrihd
data:
  train:
    path: /usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz
    labels: /usr/share/datasets/fashion-mnist/train-labels-idx1-ubyte.gz
  test:
    path: /usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz
    labels: /usr/share/datasets/fashion-mnist/t10k-labels-idx1-ubyte.gz
model: {budget: 75 kbit}
training: {rule: online}
hardware:
  clock: 500 MHz
  encoder: {pattern_lanes: 4}
  memory: {preset: ideal}
