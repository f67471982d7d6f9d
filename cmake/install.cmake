# The installed tree. Each path in it is relative to the others, so that it can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(nearsim_data_dir "${CMAKE_INSTALL_DATADIR}/nearsim")
set(nearsim_doc_dir "${CMAKE_INSTALL_DATAROOTDIR}/doc/nearsim")
set(nearsim_cmake_dir "${CMAKE_INSTALL_LIBDIR}/cmake/nearsim")
set(nearsim_plugin_dir "${CMAKE_INSTALL_LIBDIR}/nearsim")

# Installs the layers' libraries and headers, as the export `part`.
function(nearsim_install part)
    foreach(layer IN LISTS ARGN)
        foreach(target nearsim_${layer} nearsim_${layer}_whole)
            if(TARGET ${target})
                install(TARGETS ${target} EXPORT nearsim-${part} LIBRARY DESTINATION "${nearsim_plugin_dir}"
                        FILE_SET HEADERS DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/nearsim"
                        INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
            endif()
        endforeach()
    endforeach()
    install(EXPORT nearsim-${part} NAMESPACE nearsim:: DESTINATION "${nearsim_cmake_dir}")
endfunction()

nearsim_install(modules algorithms core tlm system modules)
configure_package_config_file(cmake/nearsim-config.cmake.in package/nearsim-config.cmake
                              INSTALL_DESTINATION "${nearsim_cmake_dir}" PATH_VARS nearsim_data_dir)
write_basic_package_version_file(package/nearsim-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/compiler.cmake cmake/systemc.cmake cmake/testbench_libraries.cmake
              "${PROJECT_BINARY_DIR}/package/nearsim-config.cmake"
              "${PROJECT_BINARY_DIR}/package/nearsim-config-version.cmake" DESTINATION "${nearsim_cmake_dir}")

install(DIRECTORY scenarios DESTINATION "${nearsim_data_dir}")
install(DIRECTORY rtl DESTINATION "${nearsim_data_dir}" FILES_MATCHING PATTERN *.sv)
install(DIRECTORY docs DESTINATION "${nearsim_doc_dir}")
install(DIRECTORY examples DESTINATION "${nearsim_data_dir}" PATTERN build EXCLUDE PATTERN results EXCLUDE)
# The manual links to the examples.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/package")
file(RELATIVE_PATH examples "${CMAKE_INSTALL_FULL_DATAROOTDIR}/doc/nearsim" "${CMAKE_INSTALL_FULL_DATADIR}/nearsim/examples")
file(CREATE_LINK "${examples}" "${PROJECT_BINARY_DIR}/package/examples" SYMBOLIC)
install(FILES README.md CHANGELOG.md "${PROJECT_BINARY_DIR}/package/examples" DESTINATION "${nearsim_doc_dir}")

if(nearsim_has_testbench)
    install(TARGETS nearsim EXPORT nearsim-testbench)
    nearsim_install(testbench cosim io testbench explore cli main mpi)
    file(RELATIVE_PATH plugins "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/nearsim")
    # The link path holds the user's own SystemC.
    set_target_properties(nearsim PROPERTIES INSTALL_RPATH "$ORIGIN/${plugins}" INSTALL_RPATH_USE_LINK_PATH ON)

    # A compiler outside the system's directories has its own runtime libraries, which no package provides.
    foreach(library libstdc++.so.6 libgcc_s.so.1 libgomp.so.1)
        separate_arguments(flags NATIVE_COMMAND "${CMAKE_CXX_FLAGS}")
        execute_process(COMMAND "${CMAKE_CXX_COMPILER}" ${flags} -print-file-name=${library} OUTPUT_VARIABLE path
                        OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
        if(IS_ABSOLUTE "${path}")
            file(REAL_PATH "${path}" path)
            if(NOT path MATCHES "^(/usr)?/lib")
                install(FILES "${path}" RENAME ${library} DESTINATION "${nearsim_plugin_dir}")
            endif()
        endif()
    endforeach()

    # The command writes both from its own options.
    add_custom_command(TARGET nearsim POST_BUILD BYPRODUCTS package/nearsim.1.gz package/nearsim.bash
                       COMMAND nearsim --manual > package/nearsim.1 COMMAND gzip -9nf package/nearsim.1
                       COMMAND nearsim --completion > package/nearsim.bash)
    install(FILES "${PROJECT_BINARY_DIR}/package/nearsim.1.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
    install(FILES "${PROJECT_BINARY_DIR}/package/nearsim.bash" RENAME nearsim
            DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
endif()

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/debian.cmake)
endif()
