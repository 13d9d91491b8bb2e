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
    // Each is empty unless the last window had one, in this data folder.
    std::string lastProfile(const std::string &folder) const { return last("profile", folder); }
    std::string lastProject(const std::string &folder) const { return last("project", folder); }
    /// Gives a new window its size, page, panes and recent projects, and keeps their changes.
    void accompany(MainWindow &window, const Destination &destination);

private:
    std::string last(const char *key, const std::string &dataFolder) const;

    QSettings m_settings;
};

} // namespace weir::ui
