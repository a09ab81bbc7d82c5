# Every source in DIRECTORY and below it joins TARGET, except entry points. In a unity build each
# directory is one translation unit, so names in anonymous namespaces must be unique within their directory.
#
# The repository root is on no include path. TARGET exports a directory of symbolic links that holds only its own
# headers, so including a header of a library that is not linked fails to compile.
function(driftscope_add_sources target directory)
    cmake_path(RELATIVE_PATH directory BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE include_prefix)
    cmake_path(GET include_prefix PARENT_PATH prefix_parent)
    set(include_root ${PROJECT_BINARY_DIR}/include/${target})
    file(MAKE_DIRECTORY ${include_root}/${prefix_parent})
    file(CREATE_LINK ${directory} ${include_root}/${include_prefix} SYMBOLIC)
    target_include_directories(${target} PUBLIC ${include_root})

    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp ${directory}/*.h)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    target_sources(${target} PRIVATE ${sources})
    set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH parent)
        cmake_path(GET parent FILENAME group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
endfunction()

# The library of the current directory. It can include only its own headers and those of the libraries that it links.
function(driftscope_library name)
    add_library(${name} STATIC)
    driftscope_add_sources(${name} ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${name} ${ARGN})
endfunction()

# Defines `std::string_view driftscope::FUNCTION()` in TARGET, to return the content of resources/FILE.
function(driftscope_embed_text target function file)
    set(input ${PROJECT_SOURCE_DIR}/resources/${file})
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/EmbedText.cmake)
    add_custom_command(OUTPUT ${function}.cpp DEPENDS ${input} ${script} VERBATIM
        COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${function}.cpp -DFUNCTION=${function} -P ${script})
    target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
endfunction()
