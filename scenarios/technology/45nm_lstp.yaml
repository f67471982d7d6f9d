# 45 nm, with low-standby-power SRAM. Logic costs are those of 45nm_hp.
extends: 45nm_hp
prices:
  sram:
    source: &cacti_lstp CACTI (HewlettPackard/cacti 1ffd8df), itrs-lstp, 300 K, 64-bit access; area as itrs-hp.
    leakage_uw: [0.047, 0.17, 0.64, 2.3, 8.8, 17.7]
    delay_ns: [0.83, 1.06, 1.41, 2.11, 3.07, 4.02]
  sram_read:
    source: *cacti_lstp
    energy_pj: [2.8, 6.1, 17.0, 32.3, 68.3, 93.5]
  sram_write:
    source: *cacti_lstp
    energy_pj: [4.2, 7.9, 15.4, 26.1, 51.3, 76.2]
