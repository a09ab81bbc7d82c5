# A developer's tool, which is not installed.
add_executable(driftscope-calibrate main.cpp)
target_link_libraries(driftscope-calibrate PRIVATE driftscope_pipeline)
