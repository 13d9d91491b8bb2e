#pragma once

#include "ui/shell/main_window.h"

#include <QTemporaryDir>
#include <QTimer>

namespace weir::ui {

class Memory;

/// Owns the window, and replaces it when the user turns to another bus, project or the demo.
class Shell : public QObject
{
    Q_OBJECT

public:
    /// Without a memory, nothing is kept between runs.
    explicit Shell(Memory *memory = nullptr);
    ~Shell() override;

    /// Makes the first window, and does not show it. If neither a bus nor a project is chosen, it
    /// is on the last profile and project.
    Result<> start(Destination destination);
    /// Offers the ways to begin, unless one has been chosen, now or on an earlier day.
    void greet();
    MainWindow &window() const { return *m_scene->window; }
    const Destination &destination() const { return m_scene->destination; }

signals:
    /// The last window has closed.
    void finished();

private:
    struct Scene
    {
        Destination destination;
        std::shared_ptr<const workspace::Workspace> workspace;
        std::unique_ptr<Console> console;
        std::unique_ptr<MainWindow> window;
        int offeredSignIn = -1; ///< The account's generation then, so that Cancel is respected.
    };

    Result<std::unique_ptr<Scene>> prepare(Destination destination);
    void enter(std::unique_ptr<Scene> scene);
    void turnTo(const Destination &destination);
    void moveOn();
    void tendSignIn();
    void offerSignIn();

    Memory *m_memory;
    QStringList m_whyNotReopened;
    std::vector<QTemporaryDir> m_demoFolders; ///< Jobs may use one after its window has gone.
    std::unique_ptr<Scene> m_scene;
    std::unique_ptr<Scene> m_next;
    QTimer m_signInWatch;
};

} // namespace weir::ui
