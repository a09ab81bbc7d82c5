# A program of its own: Graphviz cannot be interrupted, and its licence forbids linking it with QCustomPlot.
add_executable(driftscope-layout main.cpp)
target_link_libraries(driftscope-layout PRIVATE PkgConfig::Graphviz)
install(TARGETS driftscope-layout COMPONENT desktop)
