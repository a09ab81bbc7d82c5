# A developer tool that needs PyTorch, so it is neither built by default nor a test. See check_reference.py.
add_executable(driftscope-oracle EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(driftscope-oracle PRIVATE driftscope_reference)
