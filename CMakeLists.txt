cmake_minimum_required(VERSION 3.25)
project(Weir VERSION 0.1.0 LANGUAGES C CXX
    DESCRIPTION "Operations console for Azure Service Bus and other AMQP 1.0 brokers")

option(BUILD_TESTING "Build the tests and benchmarks" ON)
set(WEIR_SANITIZE "" CACHE STRING "Value for -fsanitize, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

find_program(CCACHE ccache)
if(CCACHE)
    # It then runs no preprocessor of its own, and takes precompiled headers.
    set(CMAKE_CXX_COMPILER_LAUNCHER "${CMAKE_COMMAND}" -E env
        CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros "${CCACHE}")
endif()

if(NOT MSVC)
    # Designated initialisers leave members at their defaults on purpose.
    add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wnon-virtual-dtor
        -Wno-missing-field-initializers)
    # Position-independent code would otherwise inline no function that another file can call.
    add_compile_options(-fno-semantic-interposition)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 reports these inside its own std::string and std::optional when optimising.
    add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()
if(WEIR_SANITIZE)
    add_compile_options(-fsanitize=${WEIR_SANITIZE} -fno-sanitize-recover=all
        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${WEIR_SANITIZE})
endif()

include(packaging/cmake/Systems.cmake)
include(packaging/cmake/Libraries.cmake)
include(packaging/cmake/BuildSpeed.cmake)
include(packaging/cmake/Layers.cmake)

add_subdirectory(core)
add_subdirectory(ui)
add_subdirectory(app)
include(packaging/cmake/Package.cmake)
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
