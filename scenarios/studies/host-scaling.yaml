# Run time of the host engine versus thread count. The times are in host.csv and in the report.
extends: ../knn-regress.yaml
engine: host
sweep:
  jobs: 1
  grid:
    host.backend: [omp_loops, omp_tasks]
    threads: [1, 2, 4]
