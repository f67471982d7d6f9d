# Embedded NOR flash, sized to the workload and initially erased.
type: nvm
cell: eflash
erase: true
block: 4 KiB
# Estimated: lpentecost/NVMExplorer's survey has one part at 1e6.
endurance: 1e5
