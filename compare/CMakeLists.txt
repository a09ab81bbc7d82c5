# One library for each directory. Each links the one before it, and so may use all that precede it.
add_subdirectory(operators)
add_subdirectory(metrics)
add_subdirectory(inspect)
add_subdirectory(alignment)
add_subdirectory(dataflow)
add_subdirectory(evaluation)
add_subdirectory(diagnosis)
add_subdirectory(timeseries)
add_subdirectory(rules)
add_subdirectory(distributed)

add_library(driftscope_compare INTERFACE)
target_link_libraries(driftscope_compare INTERFACE driftscope_distributed)
