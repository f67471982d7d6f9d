cmake_minimum_required(VERSION 4.4)
project(nearsim VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "SystemC models and simulator of nearest-neighbour and HDC accelerators")

if(PROJECT_IS_TOP_LEVEL)
    set(NEARSIM_TESTBENCH ON CACHE STRING "Build the testbench and the command: ON, OFF or AUTO")
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
    endif()
else()
    set(NEARSIM_TESTBENCH AUTO CACHE STRING "Define the targets of the testbench and the command: ON, OFF or AUTO")
endif()
option(NEARSIM_TESTS "Build the tests" OFF)
option(NEARSIM_UNITY_BUILD "Compile the sources of each directory as one translation unit" ON)
option(NEARSIM_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})
option(NEARSIM_MPI "Build the MPI back end, if Open MPI is installed" ON)
option(NEARSIM_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)

include(cmake/compiler.cmake)
nearsim_check_compiler(compiler_error)
if(compiler_error)
    message(FATAL_ERROR "${compiler_error}")
endif()

include(cmake/dependencies.cmake)
include(cmake/flags.cmake)
include(cmake/layers.cmake)
include(cmake/built_in_files.cmake)

nearsim_add_layer(algorithms PRIVATE hwy::hwy $<BUILD_INTERFACE:Eigen3::Eigen> ${nearsim_openmp})
nearsim_add_layer(core PUBLIC nearsim::algorithms nearsim::systemc fmt::fmt PRIVATE yaml-cpp)
nearsim_embed_files(nearsim_core get_built_in_files nearsim/core/presets.h "STEM;LAST_ONLY" scenarios/presets/*.yaml
              scenarios/technology/*.yaml)
nearsim_add_layer(tlm PUBLIC nearsim::core)
nearsim_add_layer(system PUBLIC nearsim::tlm)
nearsim_add_layer(modules WHOLE PUBLIC nearsim::system)

# Every x86-64 processor since 2008 has POPCNT; without this flag std::popcount is a library call.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    target_compile_options(nearsim_modules PRIVATE -mpopcnt)
endif()

# SystemC 2.3.4 needs SC_HAS_PROCESS, and 3.0 warns of it.
if(NOT nearsim_systemc MATCHES "^SystemC 2")
    target_compile_definitions(nearsim_modules PRIVATE SC_ALLOW_DEPRECATED_IEEE_API)
endif()

if(nearsim_has_testbench)
    include(cmake/testbench.cmake)
endif()

# Only the arithmetic gains from -O3, and the command line runs once, so the other layers compile faster without it.
if(CMAKE_BUILD_TYPE STREQUAL Release)
    foreach(layer core tlm system modules cosim io testbench explore)
        if(TARGET nearsim_${layer})
            target_compile_options(nearsim_${layer} PRIVATE -O2)
        endif()
    endforeach()
    if(TARGET nearsim_cli)
        target_compile_options(nearsim_cli PRIVATE -O0)
    endif()
endif()

if(NEARSIM_INSTALL)
    include(cmake/install.cmake)
elseif(NOT PROJECT_IS_TOP_LEVEL)
    # A parent project compiles only what it links.
    get_directory_property(targets BUILDSYSTEM_TARGETS)
    set_target_properties(${targets} PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(NEARSIM_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()

if(PROJECT_IS_TOP_LEVEL AND nearsim_has_testbench)
    add_subdirectory(benchmarks)
endif()
