find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter)
add_test(NAME python/module COMMAND Python3::Interpreter -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(python/module PROPERTIES LABELS core TIMEOUT 300
    ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/python;DRIFTSCOPE_CLI=$<TARGET_FILE:driftscope-cli>")
