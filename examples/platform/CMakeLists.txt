cmake_minimum_required(VERSION 4.4)
project(platform LANGUAGES C CXX)

find_package(nearsim REQUIRED)

add_executable(platform platform.cpp firmware.c)
set_target_properties(platform PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(platform PRIVATE nearsim::modules)

enable_testing()
add_test(NAME platform COMMAND platform)
