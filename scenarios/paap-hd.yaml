# Based on PAAP-HD, on Fashion-MNIST. To use your own data:
#   --set data.train.path=train.csv --set data.test.path=test.csv
version: 1
pipeline: paap_hd
data:
  train:
    path: /usr/share/datasets/fashion-mnist/train-images-idx3-ubyte.gz
    labels: /usr/share/datasets/fashion-mnist/train-labels-idx1-ubyte.gz
  test:
    path: /usr/share/datasets/fashion-mnist/t10k-images-idx3-ubyte.gz
    labels: /usr/share/datasets/fashion-mnist/t10k-labels-idx1-ubyte.gz
hardware:
  clock: 500 MHz
  predictor: margin
  crossbar: {sigma: 0.02}
