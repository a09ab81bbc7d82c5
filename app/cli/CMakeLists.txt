add_executable(driftscope-cli main.cpp)
driftscope_add_sources(driftscope-cli ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(driftscope-cli PRIVATE driftscope_pipeline driftscope_precheck nlohmann_json::nlohmann_json)
install(TARGETS driftscope-cli COMPONENT cli)
