# Fashion-MNIST in 1/110 of the baseline's memory, trained with the single-pass online rule.
extends: ../distrihd.yaml
