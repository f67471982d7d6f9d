# Mixed traffic within a few rows of DDR4, with the example's custom scheduler.
version: 1
pipeline: memory
timing: at
data:
  trace: {generate: {kind: random, requests: 20000, span: 1 MiB, write_share: 0.33}}
hardware:
  memory: {preset: ddr4_2400, check_commands: true, scheduler: {type: reads_first, patience: 8}}
sweep:
  grid: {hardware.memory.scheduler.patience: [0, 8]}
