# 45 nm, with high-performance SRAM. docs/energy.md explains the fields and the scaling rule.
node_nm: 45
# Derived: the leakage per unit area of the 1 MiB SRAM below.
logic_leakage_uw_per_um2: 0.148
prices:
  # `scripts/synth --fit` prints the areas and delays of the next six components.
  # docs/synthesis.md describes the method.
  register_bit:
    source: >-
      Energy: Aladdin's 9 fJ at 40 nm, via Accelergy-Project/accelergy-library-plug-in, scaled to 45 nm.
      Area: the OSU 180 nm flip-flop and a multiplexer for its enable, scaled to 45 nm.
      Estimated: clock as a third of a write; clock-to-output and setup.
    energy_pj: 0.010125
    clock_pj: 0.003375
    area_um2: 9
    delay_ns: 0.0875
  gate:
    source: >-
      Derived: the energy of a two-input NAND, as 1/288 of the 32-bit adder (nine gates a bit).
      Area and delay: fitted to synthesis on the OSU 180 nm cells, scaled to 45 nm.
    energy_pj: 0.00035
    area_um2: 1.009
    delay_ns: 0.0264
  mux_bit:
    source: >-
      Derived: the energy of three gates. Area: the OSU 180 nm multiplexer, scaled to 45 nm. Estimated: delay.
    energy_pj: 0.00105
    area_um2: 3
    delay_ns: 0.05
  adder:
    source: >-
      Energy: Horowitz, ISSCC 2014, via stillwater-sc/esim. Area and delay: in proportion to the width and to
      log2(width) + 1, fitted to synthesis on the OSU 180 nm cells, scaled to 45 nm.
    sizes: [8, 16, 32]
    energy_pj: [0.03, 0.05, 0.1]
    area_um2: [118.8, 237.6, 475.2]
    delay_ns: [0.2119, 0.2649, 0.3179]
  comparator:
    source: >-
      Energy: Aladdin's 32-bit comparator, 29 fJ at 40 nm, via Accelergy-Project/accelergy-library-plug-in, scaled
      by width and to 45 nm. Area and delay: in proportion to the width and to log2(width), fitted to synthesis
      on the OSU 180 nm cells, scaled to 45 nm.
    sizes: [8, 32]
    energy_pj: [0.00815625, 0.032625]
    area_um2: [66.39, 265.6]
    delay_ns: [0.1314, 0.219]
  multiplier:
    source: >-
      Energy: Horowitz, ISSCC 2014, via stillwater-sc/esim. Area and delay: in proportion to the width squared and
      to an adder's delay, fitted to synthesis on the OSU 180 nm cells, scaled to 45 nm.
    sizes: [8, 32]
    energy_pj: [0.2, 3.1]
    area_um2: [681.2, 10900]
    delay_ns: [0.6253, 0.9379]
  sram:
    source: &cacti_hp CACTI (HewlettPackard/cacti 1ffd8df), itrs-hp, 300 K, 64-bit access.
    sizes: &sram_sizes [2 KiB, 8 KiB, 32 KiB, 128 KiB, 512 KiB, 1 MiB]
    area_um2: [8e3, 26e3, 95e3, 390e3, 1580e3, 3170e3]
    leakage_uw: [1.2e3, 4.3e3, 16.2e3, 58.7e3, 235e3, 470e3]
    delay_ns: [0.22, 0.29, 0.41, 0.72, 1.41, 1.87]
  sram_read:
    source: *cacti_hp
    sizes: *sram_sizes
    energy_pj: [2.4, 5.3, 14.9, 33.0, 52.0, 67.7]
  sram_write:
    source: *cacti_hp
    sizes: *sram_sizes
    energy_pj: [3.5, 6.5, 12.7, 21.2, 40.2, 55.9]
  mram:
    source: &nvm_explorer >-
      Simulated: lpentecost/NVMExplorer, best-case cell, 2 MB with 64-bit words, optimised for read energy
      times delay. Area and leakage are scaled by capacity; the cost of an access is not.
    node_nm: 22
    sizes: 2 MiB
    area_um2: 220e3
    leakage_uw: 22.0e3
  mram_read: {source: *nvm_explorer, node_nm: 22, energy_pj: 4.4, delay_ns: 0.59}
  mram_write: {source: *nvm_explorer, node_nm: 22, energy_pj: 44, delay_ns: 2.4}
  reram: {source: *nvm_explorer, node_nm: 22, sizes: 2 MiB, area_um2: 526e3, leakage_uw: 12.0e3}
  reram_read: {source: *nvm_explorer, node_nm: 22, energy_pj: 6.2, delay_ns: 0.79}
  reram_write: {source: *nvm_explorer, node_nm: 22, energy_pj: 50, delay_ns: 5.5}
  eflash:
    source: &eflash_estimate >-
      Estimated, with no source: 2 pJ to read a bit, 1 nJ to program it and 0.1 nJ to erase it.
    sizes: 1 MiB
    area_um2: 1e6
    leakage_uw: 10
  eflash_read: {source: *eflash_estimate, energy_pj: 128, delay_ns: 20}
  eflash_write: {source: *eflash_estimate, energy_pj: 64e3, delay_ns: 20e3}
  eflash_erase: {source: *eflash_estimate, energy_pj: 6.4e3, delay_ns: 10e6}
  fp32_adder:
    source: &horowitz_fp >-
      Energy: Horowitz, ISSCC 2014, via CMU-SAFARI/sasiml. Derived: the adder has the area of two 32-bit adders and
      two 24-bit barrel shifters, and the multiplier that of a 24-bit one and a 32-bit adder. Estimated: delay.
    energy_pj: 0.9
    area_um2: 1670
    delay_ns: 1.1
  fp32_multiplier: {source: *horowitz_fp, energy_pj: 3.7, area_um2: 6606, delay_ns: 1.1}
  adc:
    source: >-
      ISAAC, via Accelergy-Project/accelergy-library-plug-in. Derived: delay, from 1.2 GS/s at 8 bits and
      in proportion to the bits.
    node_nm: 32
    sizes: [4, 5, 6, 7, 8, 9, 10]
    energy_pj: [0.79, 0.99, 1.20, 1.42, 1.67, 1.97, 2.38]
    area_um2: [361, 477, 627, 845, 1200, 1828, 3002]
    delay_ns: [0.417, 0.521, 0.625, 0.729, 0.833, 0.938, 1.042]
  dac:
    source: >-
      ISAAC's 1-bit row driver, via Accelergy-Project/accelergy-library-plug-in. Derived: n bits are 2^n - 1 of them.
    node_nm: 32
    energy_pj: 0.42
    area_um2: 0.17
  shift_add:
    source: ISAAC, via Accelergy-Project/accelergy-library-plug-in, scaled by width.
    node_nm: 32
    sizes: 16
    energy_pj: 0.021
    area_um2: 60
  crossbar_cell:
    source: &isaac_array >-
      ISAAC's 128 x 128 array, via Aayush-Ankit/puma-simulator: 0.3 mW, 100 ns a read and 25 um2.
      Energy and area are divided among its cells, whatever they hold.
    node_nm: 32
    energy_pj: 0.00183
    area_um2: 0.00153
  crossbar_read: {source: *isaac_array, node_nm: 32, delay_ns: 100}
