# Area and power of the baseline's inference alone, at the 2.38 million images/s of distrihd-silicon.yaml.
extends: hdc-mnist.yaml
training: {engine: host}
hardware:
  clock: 483.3 MHz
  controller: {transfer_width: 8 B}
  encoder: {dimension_lanes: 10000, feature_lanes: 4}
  search: {lanes: 512}
