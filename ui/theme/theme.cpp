#include "ui/theme/theme.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QPalette>
#include <QProxyStyle>

#include <array>

// Resources in a static library are linked only if something names them.
static void linkResources()
{
    Q_INIT_RESOURCE(theme);
}

namespace weir::ui {
namespace {

struct Swatch
{
    const char *name;
    QRgb light;
    QRgb dark;
};

// In the order of Ink. The last four are from the Okabe-Ito set, which the colour-blind can tell
// apart.
constexpr std::array<Swatch, 18> swatches = {{
    {"window", 0xF3F5F8, 0x14171C},
    {"surface", 0xFFFFFF, 0x1C2027},
    {"border", 0xDDE2E9, 0x2C323C},
    {"control", 0xC3CBD5, 0x434C5A},
    {"grid", 0xECEFF3, 0x262B34},
    {"hover", 0xEEF1F5, 0x262C35},
    {"selection", 0xE0EFF9, 0x1B3347},
    {"text", 0x1A222C, 0xE6EAF0},
    {"muted", 0x5B6776, 0x9AA5B4},
    {"faint", 0x9BA5B1, 0x5F6977},
    {"accent", 0x0072B2, 0x56B4E9},
    {"danger", 0xB84E00, 0xF58A3C},
    {"dangerWash", 0xFDF0E6, 0x35241A},
    {"warning", 0x946200, 0xE69F00},
    {"received", 0x0072B2, 0x0072B2},
    {"completed", 0x009E73, 0x009E73},
    {"deadLettered", 0xD55E00, 0xD55E00},
    {"retried", 0xCC79A7, 0xCC79A7},
}};

constexpr std::array<Swatch, 5> categories = {{
    {"violet", 0x7554D6, 0xAE98FF},
    {"amber", 0xA87400, 0xE69F00},
    {"teal", 0x0E8C9E, 0x56C8DC},
    {"olive", 0x74831A, 0xC4D155},
    {"brown", 0x8C5B4A, 0xC9A191},
}};

constexpr int usualPixels = 13;

ThemeMode currentMode = ThemeMode::System;
bool currentlyDark = false;

QColor colorOf(const Swatch &swatch)
{
    return QColor::fromRgb(currentlyDark ? swatch.dark : swatch.light);
}

QPalette makePalette()
{
    QPalette palette(color(Ink::Surface), color(Ink::Window));
    for (const auto role :
         {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
        palette.setColor(role, color(Ink::Text));
        palette.setColor(QPalette::Disabled, role, color(Ink::Faint));
    }
    palette.setColor(QPalette::Base, color(Ink::Surface));
    palette.setColor(QPalette::Highlight, color(Ink::Selection));
    palette.setColor(QPalette::PlaceholderText, color(Ink::Muted));
    palette.setColor(QPalette::Link, color(Ink::Accent));
    return palette;
}

QString makeStyleSheet()
{
    QFile file(":/style.qss");
    file.open(QFile::ReadOnly);
    QString sheet = QString::fromUtf8(file.readAll());
    for (const Swatch &swatch : swatches)
        sheet.replace(QString("@%1;").arg(swatch.name), colorOf(swatch).name() + ';');
    return sheet;
}

/// Scrolling past a list of choices must not change where messages go.
class SteadyStyle : public QProxyStyle
{
public:
    SteadyStyle() : QProxyStyle("Fusion") {}

    int styleHint(StyleHint hint, const QStyleOption *option, const QWidget *widget,
                  QStyleHintReturn *data) const override
    {
        return hint == SH_ComboBox_AllowWheelScrolling
                   ? 0
                   : QProxyStyle::styleHint(hint, option, widget, data);
    }
};

/// Gives whether the desktop is dark, which its palette shows only until ours replaces it.
bool setUpOnce()
{
    linkResources();
    const bool desktopIsDark = QApplication::palette().color(QPalette::Window).lightness() < 128;
    QApplication::setStyle(new SteadyStyle);
    QFont font = QApplication::font();
    font.setFamilies({"Inter", font.family()});
    font.setPixelSize(usualPixels);
    QApplication::setFont(font);
    return desktopIsDark;
}

} // namespace

void applyTheme(ThemeMode mode)
{
    static const bool desktopIsDark = setUpOnce();
    currentMode = mode;
    currentlyDark = mode == ThemeMode::System ? desktopIsDark : mode == ThemeMode::Dark;
    QApplication::setPalette(makePalette());
    // A new style brings back the system's own fonts for menus and tables, as Windows has them.
    const QFont font = QApplication::font();
    qApp->setStyleSheet(makeStyleSheet());
    QApplication::setFont(font);
}

ThemeMode themeMode()
{
    return currentMode;
}

bool isDark()
{
    return currentlyDark;
}

QColor color(Ink ink)
{
    return colorOf(swatches[std::size_t(ink)]);
}

QColor categoryColor(std::size_t index)
{
    return colorOf(categories[index % categories.size()]);
}

QFont monospaceFont()
{
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setFamilies({"JetBrains Mono", font.family()});
    font.setPixelSize(12);
    return font;
}

double textScaleOf(const QFont &font)
{
    return std::max(1.0, double(font.pixelSize()) / usualPixels);
}

} // namespace weir::ui
