driftscope_tests(core)
add_dependencies(test-cli driftscope-cli)
