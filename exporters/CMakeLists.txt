driftscope_library(driftscope_exporters
    PUBLIC driftscope_model
    PRIVATE nlohmann_json::nlohmann_json PkgConfig::Isal PkgConfig::Minizip PkgConfig::XlsxWriter yaml-cpp ZLIB::ZLIB
)
