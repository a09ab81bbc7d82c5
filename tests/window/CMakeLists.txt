driftscope_tests(gui driftscope_window PkgConfig::Minizip)
