driftscope_library(driftscope_base PUBLIC Qt6::Core PRIVATE dragonbox::dragonbox TBB::tbb)
target_compile_definitions(driftscope_base PRIVATE QT_NO_EMIT) # oneTBB has a function named emit.
