driftscope_library(driftscope_model PUBLIC Qt6::Core)
