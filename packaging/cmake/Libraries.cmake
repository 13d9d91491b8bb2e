find_package(Qt6 6.4 REQUIRED COMPONENTS Core Network WebSockets HttpServer Widgets Charts Svg Test)
find_package(Qt6DBus QUIET) # On Linux the keychain needs it, and does not look for it.
find_package(Qt6Keychain REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(CURL 7.87 REQUIRED)
find_package(LibArchive REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)
find_package(tl-expected REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_path(RAPIDJSON_HEADERS rapidjson/writer.h REQUIRED)
find_path(VALIJSON_HEADERS valijson/validator.hpp REQUIRED)

# For libraries that ship no usable CMake or pkg-config files.
function(weir_import target header)
    string(MAKE_C_IDENTIFIER "${target}" name)
    find_path(${name}_HEADERS "${header}" REQUIRED)
    find_library(${name}_LIBRARY NAMES ${ARGN} REQUIRED)
    add_library(${target} UNKNOWN IMPORTED)
    set_target_properties(${target} PROPERTIES
        IMPORTED_LOCATION "${${name}_LIBRARY}"
        INTERFACE_INCLUDE_DIRECTORIES "${${name}_HEADERS}")
endfunction()

weir_import(Csv::Csv csv.h csv)
weir_import(Edlib::Edlib edlib.h edlib)
weir_import(RabbitMq::Codec amqp_framing.h rabbitmq librabbitmq.4)
weir_import(XxHash::XxHash xxhash.h xxhash)
# The C++ binding loads the core library. Linking the full one too would load Proton twice.
weir_import(Proton::Core proton/engine.h qpid-proton-core libqpid-proton-core.so.10)
weir_import(Proton::Cpp proton/message.hpp qpid-proton-cpp)
target_link_libraries(Proton::Cpp INTERFACE Proton::Core)

# Linking it replaces malloc, which is worth a tenth of a stage's speed. Sanitizers bring their own.
# On Windows, linking does not replace it.
add_library(weir_allocator INTERFACE)
if(NOT WEIR_SANITIZE AND NOT WIN32)
    find_library(MIMALLOC_LIBRARY mimalloc REQUIRED)
    target_link_libraries(weir_allocator INTERFACE "${MIMALLOC_LIBRARY}")
endif()
