# driftscope-cli-static: the object files of driftscope-cli, linked with static archives only. Run build-libraries first.

# Appends the project's libraries in DIRECTORY and below it to project_archives and project_objects.
function(driftscope_list_library_files directory)
    get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
        get_target_property(type ${target} TYPE)
        if(type STREQUAL STATIC_LIBRARY)
            list(APPEND project_archives $<TARGET_FILE:${target}>)
        elseif(type STREQUAL OBJECT_LIBRARY) # The initializers of Qt resources.
            list(APPEND project_objects $<TARGET_OBJECTS:${target}>)
        endif()
    endforeach()
    get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
    foreach(subdirectory IN LISTS subdirectories)
        driftscope_list_library_files(${subdirectory})
    endforeach()
    return(PROPAGATE project_archives project_objects)
endfunction()

# Linking the targets themselves would add the shared libraries that they depend on.
driftscope_list_library_files(${PROJECT_SOURCE_DIR})
set(third_party_archives
    Qt6Core double-conversion pcre2-16 csv hwy isal minizip simdjson sqlite3 tbb xlsxwriter yaml-cpp z zstd)
list(TRANSFORM third_party_archives REPLACE ".+" "-l:lib\\0.a")

add_executable(driftscope-cli-static EXCLUDE_FROM_ALL $<TARGET_OBJECTS:driftscope-cli> ${project_objects})
set_target_properties(driftscope-cli-static PROPERTIES LINKER_LANGUAGE CXX SKIP_BUILD_RPATH ON)
target_link_directories(driftscope-cli-static PRIVATE ${PROJECT_SOURCE_DIR}/build/dependencies/${CMAKE_SYSTEM_PROCESSOR}/lib)
target_link_libraries(driftscope-cli-static PRIVATE
    -Wl,--start-group ${project_archives} ${third_party_archives} -Wl,--end-group)
target_link_options(driftscope-cli-static PRIVATE -static -s -fuse-ld=bfd LINKER:--gc-sections LINKER:-z,noexecstack)

# A libstdc++ that was built for glibc 2.33 or older refers to these weakly, and a weak reference extracts nothing from
# libc.a. They would be null, and the C++ runtime would take no locks.
set(weak_symbols __cxa_thread_atexit_impl __pthread_key_create pthread_cond_broadcast pthread_cond_destroy
    pthread_cond_signal pthread_cond_wait pthread_create pthread_detach pthread_getspecific pthread_join
    pthread_key_create pthread_key_delete pthread_mutex_lock pthread_mutex_unlock pthread_once pthread_rwlock_rdlock
    pthread_rwlock_unlock pthread_rwlock_wrlock pthread_setspecific sched_yield)
list(TRANSFORM weak_symbols PREPEND LINKER:--require-defined=)
target_link_options(driftscope-cli-static PRIVATE ${weak_symbols})

install(PROGRAMS $<TARGET_FILE:driftscope-cli-static> TYPE BIN RENAME driftscope-cli COMPONENT static EXCLUDE_FROM_ALL)
