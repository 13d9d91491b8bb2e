#include "tests/support/testing.h"
#include "ui/theme/theme.h"

#include <QApplication>
#include <QThreadPool>

int main(int argc, char **argv)
{
    const QApplication application(argc, argv);
    weir::ui::applyTheme(weir::ui::ThemeMode::Light);
    const int status = weir::testing::runNamedTest(argc, argv);
    // A job may hold a sandbox, which needs the application to stop.
    QThreadPool::globalInstance()->waitForDone();
    return status;
}
