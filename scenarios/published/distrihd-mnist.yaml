# MNIST in 1/110 of the baseline's memory, trained with the single-pass online rule.
extends: ../distrihd.yaml
data:
  train:
    path: ${NEARSIM_DATA}/mnist/train-images-idx3-ubyte.gz
    labels: ${NEARSIM_DATA}/mnist/train-labels-idx1-ubyte.gz
  test:
    path: ${NEARSIM_DATA}/mnist/t10k-images-idx3-ubyte.gz
    labels: ${NEARSIM_DATA}/mnist/t10k-labels-idx1-ubyte.gz
