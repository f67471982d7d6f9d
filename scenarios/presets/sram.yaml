# On-chip SRAM as the main memory, sized to the workload.
type: sram
banks: 8
ports: 2
width: 8 B
