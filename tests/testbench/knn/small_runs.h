#pragma once

#include <gmock/gmock.h>

#include "support/command.h"

namespace nearsim::test {

/// Runs SpecNN on a small pair of synthetic LiDAR scans.
inline Simulation run_small_lidar(const StringList& settings = {}) {
    return {get_bundled_scenario("specnn.yaml"),
            StringList{"data.reference.generate={beams: 16, steps: 128}",
                       "data.queries={generate: {beams: 16, steps: 128, frame: 1}, limit: 30}"} +
                settings};
}

inline Simulation run_knn_on_files(const std::filesystem::path& reference,
                                   const std::filesystem::path& queries, const StringList& settings = {}) {
    return {get_bundled_scenario("bitnn.yaml"),
            StringList{"data.reference.path=" + reference.string(), "data.queries.path=" + queries.string()} +
                settings};
}

inline Simulation run_knn_on_kitti(const StringList& settings) {
    return run_knn_on_files(get_data_path("points/kitti/000000.bin"),
                            get_data_path("points/kitti/000001.bin"),
                            StringList{"hardware.threshold.previous_knn=true"} + settings);
}

}  // namespace nearsim::test
