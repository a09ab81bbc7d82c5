if(DRIFTSCOPE_GUI)
    driftscope_tests(gui driftscope_views driftscope_pipeline)
    add_dependencies(test-graph driftscope-layout)
endif()
