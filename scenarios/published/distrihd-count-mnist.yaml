# Count-based training, with the published memory budget of 1/27.6 of the baseline's 8.26 Mbit.
extends: distrihd-mnist.yaml
model: {budget: 299275 bit, pool: 2, field: 4, stride: 1, thresholds: [85, 170]}
training: {rule: count}
