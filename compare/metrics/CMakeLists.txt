driftscope_library(driftscope_metrics PUBLIC driftscope_operators PRIVATE hwy::hwy)
# Highway includes these files again for each instruction set.
set_source_files_properties(MatrixKernel.cpp VectorKernel.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
