driftscope_library(driftscope_outcomes PUBLIC driftscope_reference)

set(ranges_file ${PROJECT_SOURCE_DIR}/resources/noise-profile.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ranges_file})
file(STRINGS ${ranges_file} ranges REGEX "^outcome ")
list(TRANSFORM ranges REPLACE "^outcome " "")
list(JOIN ranges "\n" ranges)
file(CONFIGURE OUTPUT OutcomeRangeText.cpp @ONLY CONTENT [[
#include "compare/outcomes/OutcomeRanges.h"
const std::string_view driftscope::outcomeRangeText = R"(@ranges@)";
]])
target_sources(driftscope_outcomes PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/OutcomeRangeText.cpp)
