# A sweep of the kNN engine's cycles at both timing levels, with each memory type.
extends: ../bitnn.yaml
data:
  reference: {path: "${NEARSIM_DATA}/points/kitti/000000.bin"}
  queries: {path: "${NEARSIM_DATA}/points/kitti/000001.bin", limit: 200}
hardware:
  threshold: {previous_knn: true}
sweep:
  list:
    - {hardware.memory.preset: sram}
    - {hardware.memory.preset: sram, hardware.scratchpad.size: 256 KiB}
    - {hardware.memory.preset: sram, hardware.scratchpad.size: 256 KiB, hardware.controller.dataflow: tiles_outermost}
    - {hardware.memory.preset: ddr4_2400, hardware.scratchpad.size: 1 MiB}
    - {hardware.memory.preset: ddr4_2400}
    - {hardware.memory.preset: ddr4_2400, hardware.controller.dataflow: tiles_outermost}
    - {hardware.memory.preset: ddr4_2400, hardware.scratchpad: false}
  grid:
    timing: [lt, at]
