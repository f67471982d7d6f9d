# Compiles the files that match the patterns into `target`, so that it needs none of them at run time.
# `function`, which `header` declares, lists them; `name_part` is the part of a path that names a file.
function(nearsim_embed_files target function header name_part)
    list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE patterns)
    file(GLOB files CONFIGURE_DEPENDS ${patterns})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
    foreach(file IN LISTS files)
        cmake_path(GET file ${name_part} name)
        cmake_path(GET file PARENT_PATH directory)
        cmake_path(GET directory FILENAME directory)
        file(READ "${file}" text)
        string(APPEND entries "    {\"${directory}\", \"${name}\", R\"file(${text})file\"},\n")
    endforeach()
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/${function}.cpp" @ONLY CONTENT [[
#include "@header@"

constexpr nearsim::BuiltInFile files[] = {
@entries@};

std::span<const nearsim::BuiltInFile> nearsim::@function@() { return files; }
]])
    target_sources(${target} PRIVATE "${PROJECT_BINARY_DIR}/${function}.cpp")
endfunction()
