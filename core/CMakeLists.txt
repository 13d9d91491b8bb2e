weir_library(support
    FOLDERS support support/os support/threads support/storage support/json support/files
        support/http
    PUBLIC tl::expected fmt::fmt Qt6::Network SQLiteCpp SQLite::SQLite3
    PRIVATE XxHash::XxHash simdjson::simdjson Csv::Csv ICU::uc LibArchive::LibArchive ZLIB::ZLIB
        CURL::libcurl)
weir_library(message FOLDERS message message/filter message/bodies
    PUBLIC weir_support PRIVATE ZLIB::ZLIB)
weir_library(handlers FOLDERS handlers PUBLIC weir_message)
weir_library(bus
    FOLDERS bus/dialect bus/amqp bus bus/servicebus bus/rabbitmq/amqp091 bus/rabbitmq bus/plain
        bus/registry bus/sandbox
    HIDDEN bus/servicebus bus/rabbitmq/amqp091 bus/rabbitmq bus/plain
    PUBLIC weir_message Proton::Cpp Proton::Core Qt6::WebSockets PRIVATE RabbitMq::Codec)
weir_library(project FOLDERS project/builtin project project/profiles project/workspace
    PUBLIC weir_handlers weir_bus PRIVATE tomlplusplus::tomlplusplus qt6keychain)
weir_library(engine
    FOLDERS engine/dedupe engine/dedupe/sqlite engine/dedupe/azure_table engine/dedupe/ledger
        engine/metrics engine/team engine/dedupe/keys engine/consumer/readmodel engine/consumer engine/stage
        engine/dedupe/stage engine/consumer/stage engine
    PUBLIC weir_project)
weir_library(operations
    FOLDERS operations/archive operations/keys operations/feeds operations/doctor
        operations/monitoring operations/deadletters operations/deadletters/history
        operations/deadletters/browse operations/deadletters/plan operations/deadletters/run
        operations/search operations/entities operations/team
    PUBLIC weir_engine PRIVATE Qt6::HttpServer)
weir_library(simulation FOLDERS simulation simulation/measurement simulation/demo
    PUBLIC weir_operations)

# Fused multiply-adds round differently, and a seed must give the same run on every processor.
target_compile_options(weir_simulation PRIVATE
    $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-ffp-contract=off>)
target_compile_definitions(weir_support PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
target_include_directories(weir_support SYSTEM PRIVATE "${RAPIDJSON_HEADERS}")
target_include_directories(weir_project SYSTEM PRIVATE "${RAPIDJSON_HEADERS}" "${VALIJSON_HEADERS}")
if(WEIR_SANITIZE MATCHES undefined)
    # RapidJSON 1.1 adds an offset to its null buffer to learn that it needs one.
    target_compile_options(weir_support PRIVATE -fno-sanitize=pointer-overflow)
    target_compile_options(weir_project PRIVATE -fno-sanitize=pointer-overflow)
endif()
target_compile_definitions(weir_project PRIVATE VALIJSON_USE_EXCEPTIONS=1)
# It takes as long as a whole group.
set_source_files_properties(project/builtin/schema_check.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
qt_add_resources(weir_project built_in_project PREFIX / BASE ../resources
    FILES ../resources/built-in.toml ../resources/starter.toml
    ../resources/schemas/insurance-document.json)
file(GLOB_RECURSE documents CONFIGURE_DEPENDS ../resources/demo/*)
qt_add_resources(weir_simulation demo_documents PREFIX / BASE ../resources FILES ${documents})
