# The `textbook` training preset, for comparison with PAAP-HD's published table.
extends: paap-har.yaml
model: {recipe: textbook}
