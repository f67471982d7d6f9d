# A sweep of DistriHD and its baseline at two equal throughputs, for their areas and inference_power_mw.
# Published: 9.9 times less area and 28.8 times less power.
# Retraining changes neither, so the baseline omits it.
sweep:
  list:
    - {name: count, extends: distrihd-count-silicon.yaml}
    - {name: online, extends: distrihd-silicon.yaml}
    - {name: stored IDs, extends: hdc-silicon.yaml, training.epochs: 0}
    - {name: rotated IDs, extends: hdc-silicon.yaml, training.epochs: 0, model.ids: rotated}
    - {name: slow count, extends: distrihd-count-silicon.yaml, hardware.clock: 7.46 MHz}
    - {name: slow online, extends: distrihd-silicon.yaml, hardware.clock: 13.39 MHz}
    - &slow
      name: slow stored IDs
      extends: hdc-silicon.yaml
      training.epochs: 0
      hardware.clock: 500 MHz
      hardware.encoder: {}
      hardware.search.lanes: 64
    - {<<: *slow, name: slow rotated IDs, model.ids: rotated}
  grid:
    technology: [45nm_hp, 45nm_lstp]
