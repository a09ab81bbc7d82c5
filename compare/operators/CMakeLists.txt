driftscope_library(driftscope_operators PUBLIC driftscope_model tsl::robin_map)

set(table ${PROJECT_SOURCE_DIR}/resources/operators.txt)
set(script ${CMAKE_CURRENT_SOURCE_DIR}/EmbedTable.cmake)
add_custom_command(OUTPUT OperatorTableText.cpp DEPENDS ${table} ${script}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${table} -DOUTPUT=OperatorTableText.cpp -P ${script} VERBATIM)
target_sources(driftscope_operators PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/OperatorTableText.cpp)
