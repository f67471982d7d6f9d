# PAAP-HD's HAR experiment, with default parameters.
version: 1
pipeline: paap_hd
data:
  train: {path: "${NEARSIM_DATA}/har/train.csv.gz"}
  test: {path: "${NEARSIM_DATA}/har/test.csv.gz"}
