set(CMAKE_AUTOMOC ON)

weir_library(ui LIGHTLY_OPTIMISED
    FOLDERS theme widgets charts live models dialogs browser pages pages/dead_letters pages/estate
        pages/overview pages/history pages/entities pages/keys pages/feeds pages/documents
        pages/simulator shell
    WITHOUT "storage/database|SQLite|sqlite|/amqp/|proton/"
    PUBLIC weir_simulation Qt6::Widgets PRIVATE Qt6::Svg Qt6::Charts spdlog::spdlog)

file(GLOB icons CONFIGURE_DEPENDS ../resources/icons/*.svg)
qt_add_resources(weir_ui theme PREFIX / BASE ../resources FILES ../resources/style.qss ${icons})

# The manual keeps the layout of the repository, so that its relative links hold.
file(GLOB manual_files CONFIGURE_DEPENDS ../docs/*.md ../docs/*.png ../docs/examples/*)
qt_add_resources(weir_ui manual PREFIX /manual BASE ..
    FILES ../README.md ../resources/built-in.toml ${manual_files})
