#include "app/console.h"
#include "app/weirctl/command_line.h"
#include "core/support/os/exit.h"

#include <QCoreApplication>

namespace {

int execute(int argc, char **argv)
{
    const weir::app::ConsoleSetup console;
    int ownArguments = 1; // Qt would take options such as -qmljsdebugger for itself.
    const QCoreApplication application(ownArguments, argv);
    return weir::app::CommandLine().execute(argc, argv);
}

} // namespace

int main(int argc, char **argv)
{
    weir::os::exit(execute(argc, argv));
}
