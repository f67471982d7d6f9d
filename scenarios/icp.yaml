# Aligns two generated LiDAR frames, 1 m apart, using a BDU array with a bounding-box tree for matching.
version: 1
pipeline: icp
k: 8
hardware:
  threshold: {previous_knn: true}
  index: {order: kd}
  skip: {type: box_tree}
