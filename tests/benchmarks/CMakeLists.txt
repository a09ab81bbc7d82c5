# `./dev bench` builds the target "benchmarks". Nothing here is part of the default build.
add_custom_target(benchmarks)

# Each <Name>Benchmark.cpp is a program of that name. One that includes a view or the window needs the GUI.
file(GLOB sources CONFIGURE_DEPENDS *Benchmark.cpp)
foreach(source IN LISTS sources)
    file(STRINGS ${source} gui_includes REGEX "^#include \"(views|app/window)/")
    if(gui_includes AND NOT DRIFTSCOPE_GUI)
        continue()
    endif()
    cmake_path(GET source STEM name)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE driftscope_pipeline driftscope_test_support)
    if(gui_includes)
        target_link_libraries(${name} PRIVATE driftscope_views driftscope_window)
        add_dependencies(${name} driftscope-layout)
    endif()
    add_dependencies(benchmarks ${name})
endforeach()

# Times whole commands, so it needs the programs beside it.
add_executable(driftscope-bench EXCLUDE_FROM_ALL commands/main.cpp)
driftscope_add_sources(driftscope-bench ${CMAKE_CURRENT_SOURCE_DIR}/commands)
target_link_libraries(driftscope-bench PRIVATE driftscope_pipeline driftscope_test_support PkgConfig::Minizip)
add_dependencies(benchmarks driftscope-bench driftscope-cli)
if(TARGET driftscope)
    add_dependencies(benchmarks driftscope)
endif()
