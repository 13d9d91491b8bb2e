#include "core/support/os/exit.h"
#include "tests/support/testing.h"

#include <QCoreApplication>

static int runTests(int argc, char **argv)
{
    const QCoreApplication application(argc, argv);
    return weir::testing::runNamedTest(argc, argv);
}

int main(int argc, char **argv)
{
    weir::os::exit(runTests(argc, argv));
}
