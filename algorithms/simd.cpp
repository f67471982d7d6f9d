#include "nearsim/algorithms/simd.h"

#include <hwy/targets.h>

namespace nearsim {

void disable_avx512() { hwy::DisableTargets(HWY_AVX3 | HWY_AVX3_DL); }

}  // namespace nearsim
