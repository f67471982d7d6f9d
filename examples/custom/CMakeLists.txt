cmake_minimum_required(VERSION 4.4)
project(custom LANGUAGES CXX)

find_package(nearsim REQUIRED COMPONENTS main)

# The nearsim command, extended with the blocks, policy and pipeline that these sources register.
add_executable(custom edram.cpp reads_first.cpp radius_counter.cpp radius_pipeline.cpp)
target_link_libraries(custom PRIVATE nearsim::main)

enable_testing()
add_test(NAME custom COMMAND bash "${PROJECT_SOURCE_DIR}/check.sh" $<TARGET_FILE:custom>)
