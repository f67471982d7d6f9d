# Sets `out` to an error message if the C++ compiler cannot build or link nearsim, and to "" otherwise.
# The build and the installed package both use this.
function(nearsim_check_compiler out)
    set(supported FALSE)
    if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16)
        set(supported TRUE)
    elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22)
        # Clang uses the standard library of whichever GCC it finds, which may be an older one.
        try_compile(supported SOURCE_FROM_CONTENT release.cpp
                    "#include <version>\nstatic_assert(_GLIBCXX_RELEASE >= 16);\nint main() {}\n" NO_CACHE)
        set(detail " without it")
    endif()
    set(${out} "")
    if(NOT supported)
        string(CONCAT ${out} "nearsim needs C++23 from GCC 16 or later, or from Clang 22 or later with GCC 16's "
                      "libstdc++ (--gcc-install-dir), but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} "
                      "${CMAKE_CXX_COMPILER_VERSION}${detail}. Set CXX and configure a new build directory.")
    endif()
    return(PROPAGATE ${out})
endfunction()
