#pragma once

#include <QColor>
#include <QFont>

namespace weir::ui {

enum class ThemeMode { System, Light, Dark };

/// What a colour means. The same meaning has the same colour on every page.
enum class Ink {
    Window,
    Surface,
    Border,
    Control,
    Grid,
    Hover,
    Selection,
    Text,
    Muted,
    Faint,
    Accent,
    Danger,
    DangerWash,
    Warning,
    Received,
    Completed,
    DeadLettered,
    Retried,
};

// GUI thread only. Widgets hear of a change through QEvent::PaletteChange.
void applyTheme(ThemeMode mode);
ThemeMode themeMode();
bool isDark();

QColor color(Ink ink);
/// For series that have no meaning of their own, such as processes.
QColor categoryColor(std::size_t index);
QFont monospaceFont();
/// How much larger than usual a widget's type is, for what paints its own text.
double textScaleOf(const QFont &font);

} // namespace weir::ui
