# The fastest exact design found for 64 lanes and one column: kd order, a bounding-box tree and
# bit-parallel lanes.
extends: bitnn.yaml
hardware:
  array: {type: parallel_array}
  threshold: {previous_knn: true}
  index: {order: kd, width: 16}
  skip: {type: box_tree, fanout: 16, testers: 16}
