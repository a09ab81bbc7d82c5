driftscope_library(driftscope_window PUBLIC driftscope_pipeline driftscope_views driftscope_resources)
set_target_properties(driftscope_window PROPERTIES AUTOMOC ON)

add_executable(driftscope main.cpp)
target_link_libraries(driftscope PRIVATE driftscope_window)
add_dependencies(driftscope driftscope-layout)
install(TARGETS driftscope COMPONENT desktop)
target_link_libraries(driftscope_window PRIVATE PNG::PNG)
