# Embedded STT-MRAM, sized to the workload.
type: nvm
cell: mram
# Estimated: lpentecost/NVMExplorer's survey spans 1e6 to 1e15.
endurance: 1e12
