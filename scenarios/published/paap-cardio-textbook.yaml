# The `textbook` training preset, for comparison with PAAP-HD's published table.
extends: paap-cardio.yaml
model: {recipe: textbook}
