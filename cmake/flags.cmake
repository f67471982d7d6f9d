# These settings apply to nearsim's own directory, not to a project that includes or links it.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# No source uses C++ modules, and the scan would preprocess each one twice.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Virtual platforms often load their models as shared libraries.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Fused multiply-adds round differently, and results must not depend on the processor.
add_compile_options(-Wall -Wextra -Wshadow $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage> -ffp-contract=off
                    -fno-semantic-interposition)
# Highway builds the target that has vector popcount and byte permutes only on request.
add_compile_definitions(HWY_WANT_AVX3_DL)
if(NEARSIM_SANITIZE)
    # Instrumented kernels take minutes to compile for each SIMD target, and all targets share one source.
    add_compile_definitions("HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3|HWY_AVX3_DL)")
    add_compile_options(-Og -fsanitize=address,undefined -fno-sanitize=vptr,null,pointer-overflow -fno-sanitize-recover=all
                        -D_GLIBCXX_ASSERTIONS)
    # SystemC 2.3.4 leaves ASan with the wrong stack when a thread ends, and an exception then gives false reports.
    add_compile_options(--param=asan-stack=0)
    # xxHash's forced inlining fails at -Og.
    add_compile_definitions(XXH_NO_INLINE_HINTS=1)
    add_link_options(-fsanitize=address,undefined)
else()
    add_compile_definitions(HWY_DISABLED_TARGETS=HWY_SSSE3)
endif()
