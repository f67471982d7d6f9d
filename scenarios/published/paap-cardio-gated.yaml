# With one row per feature the crossbar is less accurate than its teacher, so some samples use the fallback
# path.
extends: paap-cardio.yaml
distillation: {rows_per_feature: 1}
