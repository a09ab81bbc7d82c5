driftscope_library(driftscope_views
    PUBLIC driftscope_compare driftscope_exporters Qt6::Widgets Qt6::Svg Qt6::PrintSupport QCustomPlotQt6::QCustomPlotQt6
)
set_target_properties(driftscope_views PROPERTIES AUTOMOC ON)
