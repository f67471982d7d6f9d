# Random 64-byte reads and writes to one DDR4 channel, all ready at cycle 0.
version: 1
pipeline: memory
timing: at
data:
  trace: {generate: {kind: random, requests: 200000, span: 1 GiB, write_share: 0.33}}
hardware:
  memory: {preset: ddr4_2400}
