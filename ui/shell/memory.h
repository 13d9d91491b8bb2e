#pragma once

#include <QSettings>

namespace weir::ui {

class MainWindow;
struct Destination;

/// What the window remembers between runs, in the user's settings.
class Memory
{
public:
    Memory();

    QString theme() const { return m_settings.value("theme").toString(); }
    void keepTheme(const QString &name) { m_settings.setValue("theme", name); }
    /// True only once.
    bool takeFirstLaunch();
    /// Empty unless the last window was on a profile of this data folder.
    std::string lastProfile(const std::string &dataFolder) const;
    /// Gives a new window its size, page, panes and recent projects, and keeps their changes.
    void accompany(MainWindow &window, const Destination &destination);

private:
    QSettings m_settings{"weir", "weir"};
};

} // namespace weir::ui
