# The `textbook` training preset, for comparison with PAAP-HD's published table.
extends: paap-isolet.yaml
model: {recipe: textbook}
