# Reaches nearsim by several paths at once, from a project with an older CMake policy and C++ standard.
cmake_minimum_required(VERSION 3.16)
project(links LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(nearsim 0.1 REQUIRED COMPONENTS modules)

add_library(archive STATIC registry_check.cpp)
target_link_libraries(archive PUBLIC nearsim::modules)
add_executable(by_archive platform.cpp)
target_link_libraries(by_archive nearsim::systemc nearsim::modules archive nearsim::core)
set_target_properties(archive PROPERTIES POSITION_INDEPENDENT_CODE ON)

# Here both the library and the program hold every block.
add_library(shared SHARED $<TARGET_OBJECTS:archive>)
target_link_libraries(shared PUBLIC nearsim::modules)
add_executable(by_shared platform.cpp)
target_link_libraries(by_shared shared)

enable_testing()
add_test(NAME by_archive COMMAND by_archive)
add_test(NAME by_shared COMMAND by_shared)
