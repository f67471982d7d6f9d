# Adds the sources under `root` that match the patterns to `target`, in one unity group per directory of `root`.
# SystemC and the standard library take longer to parse than most sources, so this builds about three times as fast.
function(nearsim_add_sources target root)
    list(TRANSFORM ARGN PREPEND "${root}/" OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
    list(FILTER sources EXCLUDE REGEX "/cli/main.cpp$|_plugin.cpp$")
    foreach(source IN LISTS sources)
        # A source with Highway kernels includes itself once per SIMD target, so it is in no group.
        file(STRINGS "${source}" has_kernels REGEX "hwy/foreach_target.h")
        if(NOT has_kernels)
            file(RELATIVE_PATH group "${CMAKE_CURRENT_SOURCE_DIR}" "${source}")
            string(REGEX MATCH "^[^/]+(/[^/]+)?/" group "${group}")
            string(MAKE_C_IDENTIFIER "${group}" group)
            set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
        endif()
    endforeach()
    target_sources(${target} PRIVATE ${sources})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${NEARSIM_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
endfunction()

# Makes the headers of `layer` available as "nearsim/<layer>/...", as they are once installed. Each gets a forwarding
# header in the build tree, because with a symbolic link diagnostics and editors would show the link's path.
function(nearsim_add_headers target layer)
    file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/${layer}/*.h")
    foreach(header IN LISTS headers)
        file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/forwarding/nearsim/${header}"
             CONTENT "#include \"${PROJECT_SOURCE_DIR}/${header}\"\n")
    endforeach()
    target_sources(${target} PUBLIC FILE_SET HEADERS BASE_DIRS "${PROJECT_SOURCE_DIR}" FILES ${headers})
    # The file set would put the source root on the include path of every user, where "core/..." could shadow theirs.
    set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES "")
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/forwarding>")
endfunction()

# Exports the library `target` as nearsim::<name>. Blocks, RTL adapters and pipelines register themselves, so no symbol
# refers to their object files. With WHOLE, nearsim::<name> links the whole archive, exactly once.
function(nearsim_export target name)
    set(public ${target})
    if("WHOLE" IN_LIST ARGN)
        set(public ${target}_whole)
        add_library(${public} INTERFACE)
        # install(EXPORT) does not rewrite names inside this expression, so use the exported name.
        target_link_libraries(${public} INTERFACE $<LINK_LIBRARY:WHOLE_ARCHIVE,nearsim::${name}_archive>)
        add_library(nearsim::${name}_archive ALIAS ${target})
        set_target_properties(${target} PROPERTIES EXPORT_NAME ${name}_archive)
    endif()
    set_target_properties(${public} PROPERTIES EXPORT_NAME ${name})
    add_library(nearsim::${name} ALIAS ${public})
endfunction()

# Builds the directory `layer` as the static library nearsim_<layer>, exported as nearsim::<layer> or
# nearsim::<EXPORT_NAME>. The remaining arguments are those of target_link_libraries().
function(nearsim_add_layer layer)
    cmake_parse_arguments(PARSE_ARGV 1 arg WHOLE EXPORT_NAME "")
    if(NOT arg_EXPORT_NAME)
        set(arg_EXPORT_NAME ${layer})
    endif()
    add_library(nearsim_${layer} STATIC)
    nearsim_add_sources(nearsim_${layer} "${PROJECT_SOURCE_DIR}/${layer}" *.cpp)
    nearsim_add_headers(nearsim_${layer} ${layer})
    target_compile_features(nearsim_${layer} PUBLIC cxx_std_23)
    target_link_libraries(nearsim_${layer} ${arg_UNPARSED_ARGUMENTS})
    nearsim_export(nearsim_${layer} ${arg_EXPORT_NAME} ${ARGN})
endfunction()
