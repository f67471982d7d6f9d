# DistriHD's accuracy on Fashion-MNIST versus memory size. Each design is chosen on validation data.
extends: ../distrihd.yaml
training: {engine: host}
sweep:
  grid:
    model.budget: [10 kbit, 25 kbit, 75 kbit, 200 kbit, 600 kbit]
  objectives: [max accuracy, min model_bits]
