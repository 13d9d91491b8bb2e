# GCC otherwise spends a quarter of its time collecting its own garbage.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=524288>)

# Most of a source's compile time goes on the standard headers and Qt's, so those are compiled once
# for each set of flags. The linter reads sources without them, and so finds a missing include.
function(weir_precompiled name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LIBRARIES;OPTIONS")
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/empty.cpp" CONTENT "// Only its precompiled header is wanted.")
    add_library(${name} STATIC "${PROJECT_BINARY_DIR}/empty.cpp")
    target_link_libraries(${name} PRIVATE tl::expected fmt::fmt Qt6::Core ${arg_LIBRARIES})
    target_compile_options(${name} PRIVATE ${arg_OPTIONS})
    set(headers algorithm array atomic chrono deque functional future list map memory mutex optional
        set span stop_token string thread unordered_map unordered_set vector
        fmt/format.h tl/expected.hpp
        QCoreApplication QDateTime QDir QRegularExpression QTimer QUrl ${arg_HEADERS})
    list(TRANSFORM headers REPLACE ".+" "<\\0>")
    target_precompile_headers(${name} PRIVATE ${headers})
endfunction()

weir_precompiled(weir_core_headers)
weir_precompiled(weir_ui_headers LIBRARIES Qt6::Widgets
    HEADERS QAction QApplication QBoxLayout QComboBox QDialog QHeaderView QLabel QLineEdit QPainter
    QPushButton QTreeView)

# Much of the rest goes on our own headers, and on the templates that each source instantiates anew.
# So a folder's sources are compiled in groups, small enough that a change to one rebuilds quickly.
# Private names must therefore differ within a folder.
option(WEIR_UNITY "Compile sources in groups" ON)
function(weir_compile_together target folder)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${WEIR_UNITY} UNITY_BUILD_MODE GROUP)
    string(MAKE_C_IDENTIFIER "${folder}" name)
    list(FILTER ARGN INCLUDE REGEX "\\.cpp$")
    list(FILTER ARGN EXCLUDE REGEX "_windows(_test)?\\.cpp$") # The macros of windows.h take common words.
    get_target_property(is_light ${target} WEIR_LIGHTLY_OPTIMISED)
    set(size 8)
    if(is_light)
        set(size 13)
    endif()
    set(count 0)
    foreach(source IN LISTS ARGN)
        math(EXPR group "${count} / ${size}")
        set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${name}_${group})
        math(EXPR count "${count} + 1")
    endforeach()
endfunction()

# The window and the commands spend their time in Qt and in the core. Optimising their own code
# lightly saves two fifths of its compile time. Call it before weir_compile_together.
function(weir_optimise_lightly target)
    set_target_properties(${target} PROPERTIES WEIR_LIGHTLY_OPTIMISED ON)
    target_compile_options(${target} PRIVATE $<$<AND:$<CXX_COMPILER_ID:GNU>,$<CONFIG:Release>>:-Og>)
endfunction()

# The linker keeps the first copy that it meets of each template, which must be a fast one.
function(weir_link_core_first program)
    foreach(library IN ITEMS support message bus engine operations)
        target_sources(${program} PRIVATE $<TARGET_OBJECTS:weir_${library}>)
    endforeach()
endfunction()
