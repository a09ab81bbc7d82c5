# The toolchain file of the aarch64 cross-build. build-libraries installs the compiler and the sysroot that it names.
cmake_path(SET cross_directory NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../build/dependencies/aarch64)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_SYSROOT ${cross_directory}/sysroot)
set(CMAKE_LIBRARY_ARCHITECTURE aarch64-linux-gnu)
set(CMAKE_C_COMPILER ${cross_directory}/compiler/bin/aarch64-conda-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER ${cross_directory}/compiler/bin/aarch64-conda-linux-gnu-g++)

# The compiler does not search Debian's multiarch directories.
set(CMAKE_C_FLAGS_INIT "-march=armv8-a -idirafter ${CMAKE_SYSROOT}/usr/include/aarch64-linux-gnu")
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
set(multiarch_directory ${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu)
# driftscope-cli is linked too, though never run, and the sysroot lacks the dependencies of its shared libraries.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-B${multiarch_directory} -L${multiarch_directory} -Wl,--allow-shlib-undefined")

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${multiarch_directory}/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig)

# The host's moc and rcc.
set(QT_HOST_PATH /usr CACHE PATH "")
set(QT_HOST_PATH_CMAKE_DIR /usr/lib/x86_64-linux-gnu/cmake CACHE PATH "")
