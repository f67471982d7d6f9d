# The two scans of koide3/small_gicp (MIT, Kenji Koide), compared with the supplied transformation.
extends: ../icp.yaml
data:
  target: {path: "${NEARSIM_DATA}/points/small_gicp/target.ply"}
  source: {path: "${NEARSIM_DATA}/points/small_gicp/source.ply"}
  truth: ${NEARSIM_DATA}/points/small_gicp/T_target_source.txt
