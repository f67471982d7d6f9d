# Class-incremental learning of Fashion-MNIST with a fixed storage capacity, under three storage policies.
extends: knn-nvm-pairs.yaml
experiment: incremental
capacities: [128 KiB, 512 KiB, 4 MiB]
class_orders: [sorted, shuffled]
policies:
  - {storage: random, bits: 8}
  - {storage: random, bits: 4, capacities: [128 KiB, 512 KiB]}
  - {storage: prototypes, bits: 4, k: 1, capacities: [128 KiB]}
