driftscope_library(driftscope_diagnosis PUBLIC driftscope_evaluation)

set(profile ${PROJECT_SOURCE_DIR}/resources/noise-profile.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${profile})
file(READ ${profile} profile_text)
file(CONFIGURE OUTPUT NoiseProfileText.inc CONTENT "R\"profile(@profile_text@)profile\"" @ONLY)
target_include_directories(driftscope_diagnosis PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
