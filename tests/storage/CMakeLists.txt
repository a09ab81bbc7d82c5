driftscope_tests(core driftscope_pipeline SQLite3::SQLite3 PkgConfig::Zstd)
