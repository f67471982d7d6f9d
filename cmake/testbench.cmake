# The layers above the modules, and the command.
include(cmake/report_assets.cmake)

nearsim_add_layer(cosim WHOLE EXPORT_NAME rtl PUBLIC nearsim::modules PRIVATE nlohmann_json::nlohmann_json
                  ${CMAKE_DL_LIBS})
nearsim_embed_files(nearsim_cosim get_builtin_rtl nearsim/cosim/tools.h FILENAME rtl/*.sv rtl/harness/* cosim/harness/*)

# $<BUILD_INTERFACE> marks the header-only libraries, which an installed nearsim does not need.
nearsim_add_layer(io PUBLIC nearsim::core ${nearsim_openmp} PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB PkgConfig::LZF
                  nearsim::csv $<BUILD_INTERFACE:FastFloat::fast_float>)
nearsim_add_layer(testbench WHOLE PUBLIC nearsim::rtl nearsim::io nlohmann_json::nlohmann_json PRIVATE ${CMAKE_DL_LIBS}
                  $<BUILD_INTERFACE:nanoflann::nanoflann> $<BUILD_INTERFACE:cereal::cereal>)
target_include_directories(nearsim_testbench SYSTEM PRIVATE "${XXHASH_INCLUDE_DIR}")

nearsim_add_layer(explore PUBLIC nearsim::testbench)
nearsim_embed_report(nearsim_explore)

nearsim_add_layer(cli PUBLIC nearsim::explore PRIVATE $<BUILD_INTERFACE:CLI11::CLI11>)
foreach(layer testbench explore cli)
    target_compile_definitions(nearsim_${layer} PRIVATE NEARSIM_VERSION="${PROJECT_VERSION}")
endforeach()

add_library(nearsim_main STATIC cli/main.cpp)
target_link_libraries(nearsim_main PUBLIC nearsim::cli)
nearsim_export(nearsim_main main WHOLE)

add_executable(nearsim $<TARGET_OBJECTS:nearsim_main>)
target_link_libraries(nearsim PRIVATE nearsim::cli)
add_executable(nearsim::nearsim ALIAS nearsim)

# A program loads this plugin only under mpirun, from its own directory or its RUNPATH.
if(NEARSIM_MPI)
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI COMPONENTS CXX)
endif()
if(NEARSIM_MPI AND MPI_CXX_FOUND)
    add_library(nearsim_mpi MODULE explore/mpi_plugin.cpp)
    set_target_properties(nearsim_mpi PROPERTIES EXPORT_NAME mpi)
    target_include_directories(nearsim_mpi PRIVATE "${PROJECT_BINARY_DIR}/forwarding")
    target_link_libraries(nearsim_mpi PRIVATE MPI::MPI_CXX)
    add_dependencies(nearsim_main nearsim_mpi)
    add_library(nearsim::mpi ALIAS nearsim_mpi)
    target_link_options(nearsim_main_whole INTERFACE "LINKER:-rpath,$<TARGET_FILE_DIR:nearsim::mpi>")
endif()
