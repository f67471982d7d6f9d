# PAAP-HD's ISOLET experiment, with default parameters.
version: 1
pipeline: paap_hd
data:
  train: {path: "${NEARSIM_DATA}/isolet/train.csv.gz"}
  test: {path: "${NEARSIM_DATA}/isolet/test.csv.gz"}
