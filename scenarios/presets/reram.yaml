# Embedded ReRAM, sized to the workload.
type: nvm
cell: reram
# Estimated: lpentecost/NVMExplorer's survey spans 1e4 to 1e9.
endurance: 1e6
