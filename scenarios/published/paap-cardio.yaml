# PAAP-HD's Cardiotocography experiment, with default parameters.
version: 1
pipeline: paap_hd
data:
  train: {path: "${NEARSIM_DATA}/cardio/train.csv.gz"}
  test: {path: "${NEARSIM_DATA}/cardio/test.csv.gz"}
