find_package(Qt6 REQUIRED COMPONENTS Test)

add_library(driftscope_test_support STATIC)
driftscope_add_sources(driftscope_test_support ${CMAKE_CURRENT_SOURCE_DIR}/support)
target_link_libraries(driftscope_test_support PUBLIC driftscope_model Qt6::Test nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_definitions(driftscope_test_support PUBLIC
    DRIFTSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    DRIFTSCOPE_BINARY_DIR="${PROJECT_BINARY_DIR}"
)

add_library(driftscope_core_runner OBJECT runners/CoreMain.cpp)
target_link_libraries(driftscope_core_runner PUBLIC driftscope_test_support)
if(DRIFTSCOPE_GUI)
    add_library(driftscope_gui_runner OBJECT runners/GuiMain.cpp)
    target_link_libraries(driftscope_gui_runner PUBLIC driftscope_test_support Qt6::Widgets)
endif()

# The current directory becomes the executable test-<directory>, and each <Name>Test.cpp in it a test of that name.
function(driftscope_tests runner)
    if(NOT TARGET driftscope_${runner}_runner)
        return()
    endif()
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME directory)
    add_executable(test-${directory})
    driftscope_add_sources(test-${directory} ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(test-${directory} PRIVATE driftscope_${runner}_runner ${ARGN})
    target_compile_options(test-${directory} PRIVATE -O0) # Optimising costs minutes of compiling and saves seconds.
    set_target_properties(test-${directory} PROPERTIES AUTOMOC ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    if(runner STREQUAL gui)
        add_dependencies(test-${directory} driftscope-layout)
    endif()
    file(GLOB files *Test.cpp)
    foreach(file IN LISTS files)
        cmake_path(GET file STEM name)
        add_test(NAME ${directory}/${name} COMMAND test-${directory} ${name})
        set_tests_properties(${directory}/${name} PROPERTIES LABELS ${runner} TIMEOUT 300)
    endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH directory)
    add_subdirectory(${directory})
endforeach()
