# scripts/bench builds these on demand.
add_executable(hdc_kernels EXCLUDE_FROM_ALL hdc_kernels.cpp)
target_link_libraries(hdc_kernels PRIVATE nearsim_testbench)
add_executable(bare_rtl EXCLUDE_FROM_ALL bare_rtl.cpp)
target_include_directories(bare_rtl PRIVATE "${PROJECT_BINARY_DIR}/forwarding")
target_link_libraries(bare_rtl PRIVATE ${CMAKE_DL_LIBS})
add_executable(library_run EXCLUDE_FROM_ALL library_run.cpp)
target_link_libraries(library_run PRIVATE nearsim::modules)
set_target_properties(hdc_kernels bare_rtl library_run PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
