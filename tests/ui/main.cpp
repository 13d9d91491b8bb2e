#include "tests/support/testing.h"
#include "ui/theme/theme.h"

#include <QApplication>

int main(int argc, char **argv)
{
    const QApplication application(argc, argv);
    weir::ui::applyTheme(weir::ui::ThemeMode::Light);
    return weir::testing::runNamedTest(argc, argv);
}
