set(CMAKE_AUTOMOC ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# In a group no source is the main file, and GCC then takes private types for those of a header.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

set(unoptimised $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
weir_precompiled(weir_test_headers HEADERS QtTest/qtest.h LIBRARIES Qt6::Test Qt6::Network Qt6::WebSockets OPTIONS ${unoptimised})

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
weir_keep_for_this_system(support)
add_library(weir_test_support STATIC ${support})
target_link_libraries(weir_test_support PUBLIC weir_allocator weir_operations Qt6::Test)
weir_compile_together(weir_test_support support ${support})
target_precompile_headers(weir_test_support REUSE_FROM weir_core_headers)
target_compile_definitions(weir_test_support PRIVATE
    WEIR_BIN="$<TARGET_FILE_DIR:weirctl>" WEIR_SOURCE="${PROJECT_SOURCE_DIR}")

# One program for many test classes keeps the build quick. Each file is a test of its own, named
# after its path: app/keys_test.cpp is app/keys.
function(weir_test_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LIBRARIES")
    list(TRANSFORM arg_FOLDERS APPEND "/*.cpp")
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${arg_FOLDERS})
    weir_keep_for_this_system(sources)
    add_executable(${name} ${sources})
    weir_describe_program(${name} "Tests of Weir")
    target_link_libraries(${name} PRIVATE weir_test_support ${arg_LIBRARIES})
    target_compile_options(${name} PRIVATE ${unoptimised})
    weir_compile_together(${name} ${name} ${sources})
    add_dependencies(${name} weirctl)
    foreach(source IN LISTS sources)
        if(source MATCHES "^(.*)_test.cpp$")
            add_test(NAME ${CMAKE_MATCH_1} COMMAND ${name} ${CMAKE_MATCH_1})
            set_tests_properties(${CMAKE_MATCH_1} PROPERTIES
                TIMEOUT 600 ENVIRONMENT QT_QPA_PLATFORM=offscreen)
            # Wine does not hand that on, so the windows are real, and only one can have the focus.
            if(WIN32 AND name STREQUAL ui_tests)
                set_tests_properties(${CMAKE_MATCH_1} PROPERTIES RESOURCE_LOCK Screen)
            endif()
        endif()
    endforeach()
endfunction()

weir_test_program(core_tests FOLDERS app contract core core/* faults fuzz
    LIBRARIES weir_simulation LibArchive::LibArchive)
target_precompile_headers(core_tests REUSE_FROM weir_test_headers)
target_sources(core_tests PRIVATE ../docs/examples/price_order.cpp)
weir_test_program(ui_tests FOLDERS ui LIBRARIES weir_ui)

# Each starts a RabbitMQ, and more than two at once would starve one another.
set_property(TEST app/rabbit app/rabbit_estate app/rabbit_exactness app/rabbit_housekeeping
    app/rabbit_mixed_input app/team ui/entities APPEND PROPERTY RESOURCE_LOCK OneRabbitMQ)
set_tests_properties(contract/bus contract/custody contract/stages faults/every_step
    faults/rabbit_faults faults/shared_stage PROPERTIES RESOURCE_LOCK OtherRabbitMQ)

# The rest is for Linux's own tools.
if(WIN32)
    set_tests_properties(faults/every_step PROPERTIES TIMEOUT 1200) # Wine's sockets are slow.
    return()
endif()

file(GLOB bench CONFIGURE_DEPENDS bench/*.cpp)
add_executable(bench ${bench})
set_target_properties(bench PROPERTIES OUTPUT_NAME weir-bench)
target_link_libraries(bench PRIVATE weir_test_support weir_ui)
weir_link_core_first(bench)
weir_compile_together(bench bench ${bench})
target_precompile_headers(bench REUSE_FROM weir_ui_headers)

# Only the preset "fuzz" links it; elsewhere it is compiled, so that it cannot go stale.
add_library(weir_fuzz_entry OBJECT fuzz/entry/main.cpp)
target_link_libraries(weir_fuzz_entry PRIVATE weir_support)
if(WEIR_SANITIZE MATCHES fuzzer)
    add_executable(weir-fuzz fuzz/listener.cpp fuzz/targets.cpp support/system_posix.cpp)
    target_link_libraries(weir-fuzz PRIVATE weir_fuzz_entry weir_operations -fsanitize=fuzzer)
endif()

# tests/run installs their packages into the build folder.
foreach(name IN ITEMS access sdk)
    add_test(NAME interop/${name} COMMAND node "${CMAKE_CURRENT_SOURCE_DIR}/interop/${name}_test.js")
endforeach()
set_tests_properties(interop/access interop/sdk PROPERTIES TIMEOUT 300 ENVIRONMENT
    "NODE_PATH=${PROJECT_SOURCE_DIR}/build/interop/node_modules;WEIRCTL=$<TARGET_FILE:weirctl>")

foreach(name IN ITEMS completions manual monitoring package)
    add_test(NAME scripts/${name}
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/scripts/${name}" "${PROJECT_BINARY_DIR}")
endforeach()
