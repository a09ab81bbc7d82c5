driftscope_library(driftscope_storage PUBLIC driftscope_model PRIVATE PkgConfig::Zstd SQLite3::SQLite3)
