# What is installed beside the programs, and the two Debian packages: driftscope-cli, and driftscope for desktops.
# The components are cli (linked with shared libraries), static (the same, self-contained), desktop and wheel.

if(SKBUILD)
    install(TARGETS driftscope-cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
    return()
endif()

# The remaining arguments go to install().
function(driftscope_install_documents program)
    set(page ${CMAKE_CURRENT_BINARY_DIR}/${program}.1)
    configure_file(${program}.1.in ${page} @ONLY)
    file(ARCHIVE_CREATE OUTPUT ${page}.gz PATHS ${page} FORMAT raw COMPRESSION GZip ENCODING OEM)
    install(FILES ${page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 ${ARGN})
    set(directory ${CMAKE_INSTALL_DATADIR}/doc/${program})
    install(FILES ../LICENSE ../NOTICES.md ../README.md ../CHANGELOG.md DESTINATION ${directory} ${ARGN})
    install(FILES ../NOTICES.md DESTINATION ${directory} RENAME copyright ${ARGN})
    install(DIRECTORY ../docs DESTINATION ${directory} ${ARGN})
endfunction()

driftscope_install_documents(driftscope-cli COMPONENT cli)
driftscope_install_documents(driftscope-cli COMPONENT static EXCLUDE_FROM_ALL)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${CMAKE_CURRENT_SOURCE_DIR}/collect-licenses\"
    \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${CMAKE_INSTALL_DATADIR}/doc/driftscope-cli/licenses\")"
    COMPONENT static EXCLUDE_FROM_ALL)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/version.txt CONTENT "${PROJECT_VERSION}\n")

if(DRIFTSCOPE_GUI)
    driftscope_install_documents(driftscope COMPONENT desktop)
    install(FILES driftscope.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT desktop)
    install(FILES driftscope.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages COMPONENT desktop)
    install(FILES ../resources/icons/driftscope.svg
        DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps COMPONENT desktop)

    # The compiler's C++ runtime is newer than Debian 12's, so the installed programs have a private copy. DT_RPATH,
    # unlike DT_RUNPATH, also applies to the dependencies of libraries and plug-ins, and precedes LD_LIBRARY_PATH.
    foreach(program driftscope driftscope-layout)
        set_target_properties(${program} PROPERTIES INSTALL_RPATH $ORIGIN/../lib/driftscope)
        target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
    endforeach()
    foreach(library libstdc++.so.6 libgcc_s.so.1)
        execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=${library}
            OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
        install(CODE "
            set(directory \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/lib/driftscope\")
            file(MAKE_DIRECTORY \"\${directory}\")
            execute_process(COMMAND_ERROR_IS_FATAL ANY
                COMMAND \"${CMAKE_STRIP}\" --strip-unneeded -o \"\${directory}/${library}\" \"${path}\")
            file(RPATH_REMOVE FILE \"\${directory}/${library}\")"
            COMPONENT desktop)
    endforeach()
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_COMPONENTS_ALL static desktop)
set(CPACK_PACKAGE_CONTACT "The Driftscope authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY ${PROJECT_DESCRIPTION})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_STATIC_PACKAGE_NAME driftscope-cli)
set(CPACK_DEBIAN_STATIC_DESCRIPTION "The command line, for servers. It needs no display and no other package.")
set(CPACK_DEBIAN_DESKTOP_PACKAGE_NAME driftscope)
set(CPACK_DEBIAN_DESKTOP_DESCRIPTION "The desktop application: module tree, graph, plots and tensor inspector.")
set(CPACK_DEBIAN_DESKTOP_PACKAGE_SHLIBDEPS ON)
# Plug-ins, fonts and Qt's own translations are loaded at run time, so no library names them.
set(CPACK_DEBIAN_DESKTOP_PACKAGE_DEPENDS
    "driftscope-cli (= ${PROJECT_VERSION}), qt6-qpa-plugins, qt6-translations-l10n, fonts-dejavu-core, fonts-wqy-microhei")
include(CPack)
