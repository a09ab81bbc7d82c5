driftscope_library(driftscope_importers
    PUBLIC driftscope_model
    PRIVATE ${CSV_LIBRARY} nlohmann_json::nlohmann_json PkgConfig::Minizip simdjson::simdjson tsl::robin_map yaml-cpp ZLIB::ZLIB
)
