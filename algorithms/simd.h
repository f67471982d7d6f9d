#pragma once

namespace nearsim {

/// Disables the AVX-512 targets of all SIMD kernels. Call this before any kernel runs.
void disable_avx512();

}  // namespace nearsim
