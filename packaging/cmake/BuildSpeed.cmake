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
    set(count 0)
    foreach(source IN LISTS ARGN)
        math(EXPR group "${count} / 8")
        set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${name}_${group})
        math(EXPR count "${count} + 1")
    endforeach()
endfunction()
