#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

namespace nearsim::test {

/// Runs `check` once for each SIMD target that the host CPU supports.
template <class Check>
void for_each_simd_target(Check check) {
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
        SCOPED_TRACE(hwy::TargetName(target));
        hwy::SetSupportedTargetsForTest(target);
        check();
    }
    hwy::SetSupportedTargetsForTest(0);
}

}  // namespace nearsim::test
