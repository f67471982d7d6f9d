# A sequence of LiDAR frames, each matched against the previous frame, on the design of knn-fast.yaml.
version: 1
pipeline: knn_frames
k: 8
data:
  frames:
    - {generate: {kind: lidar, frame: 0}}
    - {generate: {kind: lidar, frame: 1}}
    - {generate: {kind: lidar, frame: 2}}
    - {generate: {kind: lidar, frame: 3}}
hardware:
  array: {type: parallel_array}
  threshold: {previous_knn: true}
  index: {order: kd, width: 16}
  skip: {type: box_tree, fanout: 16, testers: 16}
