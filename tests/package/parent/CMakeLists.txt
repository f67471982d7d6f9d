# Takes nearsim from the git URL in NEARSIM_URL, and builds the projects in PROJECTS on it.
cmake_minimum_required(VERSION 4.4)
project(parent LANGUAGES CXX)
include(FetchContent)

function(settings out)
    get_directory_property(options COMPILE_OPTIONS)
    set(${out} "${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_STANDARD} ${options}" PARENT_SCOPE)
endfunction()

settings(before)
FetchContent_Declare(nearsim GIT_REPOSITORY "${NEARSIM_URL}" GIT_TAG "${NEARSIM_TAG}" OVERRIDE_FIND_PACKAGE)
FetchContent_MakeAvailable(nearsim)
settings(after)
if(NOT before STREQUAL after OR TARGET nearsim_tests)
    message(FATAL_ERROR "nearsim forces its settings or its tests on its parent")
endif()

enable_testing()
foreach(directory IN LISTS PROJECTS)
    cmake_path(GET directory FILENAME name)
    add_subdirectory("${directory}" ${name})
endforeach()
