#pragma once

#include "core/operations/feeds/send.h"
#include "core/support/threads/guarded.h"
#include "ui/live/background_task.h"
#include "ui/widgets/form_dialog.h"

class QProgressBar;

namespace weir::ui {

class Console;

/// The names of the files that a watcher of the folder would take now. It blocks.
QStringList filesWaitingIn(const std::string &folder, const std::string &pattern);
/// Whether a watcher of the folder would take this file, by whatever path it is named. It blocks.
bool isWaitingIn(const std::string &folder, const std::string &pattern, const std::string &path);

/// Creates the entities of a new pipeline's project and sends its first feed. On the sandbox it
/// begins at once, and on any other bus it asks. It is accepted when both are done.
class LaunchDialog : public FormDialog
{
    Q_OBJECT

public:
    LaunchDialog(Console &console, feeds::CheckedFeed sample, QWidget *parent);

private:
    void launch();

    Console &m_console;
    feeds::CheckedFeed m_sample;
    QProgressBar *m_progress;
    std::shared_ptr<Guarded<int>> m_percent = std::make_shared<Guarded<int>>();
    BackgroundTask m_task;
};

} // namespace weir::ui
