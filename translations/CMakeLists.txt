# Findings are translated too, so both programs embed the catalogues, under :/i18n.
find_program(LRELEASE NAMES lrelease-qt6 lrelease HINTS /usr/lib/qt6/bin REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.ts)
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    set(catalogue ${CMAKE_CURRENT_BINARY_DIR}/${name}.qm)
    # A .drift file stores messages in English. version1/ translates those that only files of that format contain.
    file(GLOB stored version1/${name}.ts)
    add_custom_command(OUTPUT ${catalogue}
        COMMAND ${LRELEASE} -silent ${source} ${stored} -qm ${catalogue} DEPENDS ${source} ${stored})
    list(APPEND catalogues ${catalogue})
endforeach()

qt_add_resources(driftscope_pipeline translations PREFIX /i18n BASE ${CMAKE_CURRENT_BINARY_DIR} FILES ${catalogues})
