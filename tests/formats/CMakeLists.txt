driftscope_tests(core driftscope_pipeline PkgConfig::Minizip)
if(TARGET test-formats)
    add_dependencies(test-formats driftscope-cli)
endif()
