file(GLOB_RECURSE sources *.cpp *.h)
get_property(libraries GLOBAL PROPERTY WEIR_FOLDERS)
weir_check_includes("${libraries};app;app/weirctl" "" ${sources})

file(GLOB launch_sources CONFIGURE_DEPENDS *.cpp)
weir_keep_for_this_system(launch_sources)
add_library(weir_launch STATIC ${launch_sources})
weir_optimise_lightly(weir_launch)
weir_compile_together(weir_launch launch ${launch_sources})
target_precompile_headers(weir_launch REUSE_FROM weir_core_headers)
target_link_libraries(weir_launch PUBLIC weir_allocator weir_project CLI11::CLI11
    PRIVATE Edlib::Edlib)

file(GLOB weirctl_sources CONFIGURE_DEPENDS weirctl/*.cpp)
add_executable(weirctl ${weirctl_sources})
target_link_libraries(weirctl PRIVATE weir_launch weir_simulation)
weir_describe_program(weirctl "Weir command line")
weir_optimise_lightly(weirctl)
weir_link_core_first(weirctl)
weir_compile_together(weirctl weirctl ${weirctl_sources})
target_precompile_headers(weirctl REUSE_FROM weir_core_headers)

add_executable(weir WIN32 weir/main.cpp)
weir_describe_program(weir Weir)
target_link_libraries(weir PRIVATE weir_launch weir_ui)
set_target_properties(weir PROPERTIES qt_no_entrypoint ON) # The C library calls main.
weir_link_core_first(weir)
target_precompile_headers(weir REUSE_FROM weir_ui_headers)

set(WEIR_HANDLERS "" CACHE STRING "Sources of your own handlers, to build into both programs")
foreach(source IN LISTS WEIR_HANDLERS)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    target_sources(weir_launch INTERFACE "${source}")
endforeach()
