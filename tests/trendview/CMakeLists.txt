if(DRIFTSCOPE_GUI)
    driftscope_tests(gui driftscope_pipeline driftscope_views)
endif()
