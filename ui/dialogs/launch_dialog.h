#pragma once

#include "core/operations/feeds/send.h"
#include "ui/live/background_task.h"
#include "ui/widgets/form_dialog.h"

namespace weir::ui {

class Console;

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
    BackgroundTask m_task;
};

} // namespace weir::ui
