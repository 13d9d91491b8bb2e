# What differs between systems is in sources that end in _posix.cpp or _windows.cpp.
# Takes those of the other system out of the list.
function(weir_keep_for_this_system list)
    if(WIN32)
        list(FILTER ${list} EXCLUDE REGEX "_posix(_test)?\\.cpp$")
    else()
        list(FILTER ${list} EXCLUDE REGEX "_windows(_test)?\\.cpp$")
    endif()
    set(${list} ${${list}} PARENT_SCOPE)
endfunction()

if(WIN32)
    enable_language(RC)
    add_compile_definitions(WIN32_LEAN_AND_MEAN NOMINMAX _WIN32_WINNT=0x0A00
        AMQP_STATIC PN_CPP_DECLARE_STATIC U_STATIC_IMPLEMENTATION)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wa,-mbig-obj>)
    # Its Qt and librabbitmq are newer than Debian 12's, which lack what they advise instead.
    add_compile_definitions(QT_WARN_DEPRECATED_UP_TO=0x060400)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-cpp>)
    # GCC 12's own semaphore, which std::stop_callback waits on, can miss its wake-up here.
    add_compile_definitions(_GLIBCXX_USE_POSIX_SEMAPHORE=1)
    # The limits on nesting are chosen for a stack of Linux's size.
    add_link_options(-Wl,--stack,8388608)
    link_libraries(winmm ws2_32)
endif()

# On Windows, gives a program its icon, its version and its manifest.
function(weir_describe_program program description)
    if(NOT WIN32)
        return()
    endif()
    set(installer "${PROJECT_SOURCE_DIR}/packaging/installer")
    set(icon "${PROJECT_BINARY_DIR}/weir.ico")
    configure_file("${installer}/program.rc.in" ${program}.rc @ONLY)
    set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/${program}.rc" PROPERTIES
        OBJECT_DEPENDS "${icon};${installer}/program.manifest")
    target_sources(${program} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${program}.rc")
endfunction()

if(WIN32)
    set(svg "${PROJECT_SOURCE_DIR}/resources/icons/weir.svg")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${svg}")
    if("${svg}" IS_NEWER_THAN "${PROJECT_BINARY_DIR}/weir.ico")
        execute_process(COMMAND "${PROJECT_SOURCE_DIR}/packaging/installer/make-icon" "${svg}"
            "${PROJECT_BINARY_DIR}/weir.ico" COMMAND_ERROR_IS_FATAL ANY)
    endif()
endif()
