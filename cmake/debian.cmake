# `cpack` in the build directory makes a Debian package of the installed tree.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "nearsim maintainers" CACHE STRING "The Debian package's Maintainer")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION electronics)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "A SystemC/TLM-2.0 library of hardware blocks for nearest-neighbour search and
hyperdimensional computing, and a command that runs YAML scenarios and reports
cycles, energy and area. With headers, a CMake package, scenarios and RTL.")

# dpkg-shlibdeps adds what the command needs. The rest is what the exported targets and the headers need.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(depends libsystemc-dev libfmt-dev libhwy-dev libyaml-cpp-dev)
if(nearsim_has_testbench)
    list(APPEND depends nlohmann-json3-dev zlib1g-dev liblzf-dev libcsv-dev libcereal-dev pkg-config)
endif()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
# Co-simulation compiles its models, and the classifiers' scenarios read Fashion-MNIST.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, verilator (>= 5.006), dataset-fashion-mnist")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++-16, cmake (>= 4.4), openmpi-bin, gtkwave, iverilog, bash-completion")
include(CPack)
