set(CMAKE_AUTOMOC ON)

weir_layer(theme USES base PUBLIC Qt6::Widgets PRIVATE Qt6::Svg)
weir_layer(widgets USES theme)
weir_layer(charts USES widgets PRIVATE Qt6::Charts)
weir_layer(live USES deadletters demo doctor engine watch PRIVATE Qt6::Widgets)
weir_layer(models USES live theme)
weir_layer(dialogs USES live models widgets)
weir_layer(simulator USES charts models rehearsal)
weir_layer(pages USES dialogs simulator)
weir_layer(shell USES pages PRIVATE spdlog::spdlog)

file(GLOB icons CONFIGURE_DEPENDS ../resources/icons/*.svg)
qt_add_resources(weir_theme theme PREFIX / BASE ../resources FILES ../resources/style.qss ${icons})
