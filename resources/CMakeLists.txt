# Icons under :/icons, and the demo's two dumps and model file under :/demo.
add_library(driftscope_resources INTERFACE)
add_library(driftscope_resource_data OBJECT)
target_link_libraries(driftscope_resource_data PRIVATE Qt6::Core)
# Nothing refers to a resource by name, so the linker would leave it out of an archive.
target_link_libraries(driftscope_resources INTERFACE $<TARGET_OBJECTS:driftscope_resource_data>)
add_dependencies(driftscope_resources driftscope_resource_data)

file(GLOB icons CONFIGURE_DEPENDS icons/*.svg)
qt_add_resources(driftscope_resource_data icons PREFIX / BASE ${CMAKE_CURRENT_SOURCE_DIR} FILES ${icons})

set(demo ${CMAKE_CURRENT_BINARY_DIR}/demo)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS demo.tar.xz)
if(${CMAKE_CURRENT_SOURCE_DIR}/demo.tar.xz IS_NEWER_THAN ${demo})
    file(REMOVE_RECURSE ${demo})
    file(ARCHIVE_EXTRACT INPUT ${CMAKE_CURRENT_SOURCE_DIR}/demo.tar.xz DESTINATION ${demo})
endif()
file(GLOB_RECURSE demo_files ${demo}/*)
qt_add_resources(driftscope_resource_data demo PREFIX /demo BASE ${demo} FILES ${demo_files} OPTIONS --threshold 10)
