driftscope_library(driftscope_reference PUBLIC driftscope_dataflow PRIVATE hwy::hwy)
# These let the compiler vectorize loops with comparisons and square roots. They change no result.
target_compile_options(driftscope_reference PRIVATE -ftree-vectorize -fno-trapping-math -fno-math-errno)
# Highway includes this file again for each instruction set.
set_source_files_properties(tensor/MathKernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(driver/RowKernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

driftscope_embed_text(driftscope_reference getErrorBoundsText error-bounds.txt)
