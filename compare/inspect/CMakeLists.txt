driftscope_library(driftscope_inspect PUBLIC driftscope_metrics PRIVATE hwy::hwy)
# Highway includes this file again for each instruction set.
set_source_files_properties(PatternKernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
