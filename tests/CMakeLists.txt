find_package(GTest REQUIRED)
include(GoogleTest)

add_executable(nearsim_tests)
nearsim_add_sources(nearsim_tests "${CMAKE_CURRENT_SOURCE_DIR}" *_test.cpp support/*.cpp)
target_include_directories(nearsim_tests PRIVATE .)
target_compile_definitions(nearsim_tests PRIVATE NEARSIM_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                 NEARSIM_COMMAND="$<TARGET_FILE:nearsim>")
add_dependencies(nearsim_tests nearsim)
target_compile_options(nearsim_tests PRIVATE -O0)
target_link_libraries(nearsim_tests PRIVATE nearsim::explore GTest::gmock hwy::hwy ZLIB::ZLIB PkgConfig::LZF)

# scripts/check-package builds the examples against the installed package. This target is for clang-tidy.
add_library(nearsim_examples OBJECT EXCLUDE_FROM_ALL)
nearsim_add_sources(nearsim_examples "${PROJECT_SOURCE_DIR}/examples" *.cpp)
target_link_libraries(nearsim_examples PRIVATE nearsim::testbench)

# SystemC elaborates once a process, so each case runs in its own.
gtest_discover_tests(nearsim_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)

# scripts/fuzz builds this with Clang. The target is here so that scripts/lint sees it.
add_library(nearsim_fuzz OBJECT EXCLUDE_FROM_ALL fuzz/target.cpp)
target_include_directories(nearsim_fuzz PRIVATE .)
target_link_libraries(nearsim_fuzz PRIVATE nearsim_testbench PkgConfig::LZF)
