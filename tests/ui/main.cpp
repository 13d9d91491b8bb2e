#include "core/support/os/exit.h"
#include "tests/support/testing.h"
#include "ui/live/background_task.h"
#include "ui/theme/theme.h"

#include <QApplication>

static int runTests(int argc, char **argv)
{
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs); // Tests cannot type into those.
    const QApplication application(argc, argv);
    weir::ui::applyTheme(weir::ui::ThemeMode::Light);
    const int status = weir::testing::runNamedTest(argc, argv);
    // A job may hold a sandbox, which needs the application to stop.
    weir::ui::BackgroundTask::waitForAll();
    return status;
}

int main(int argc, char **argv)
{
    weir::os::exit(runTests(argc, argv));
}
