#include "app/weirctl/command_line.h"

#include <QCoreApplication>

int main(int argc, char **argv)
{
    int ownArguments = 1; // Qt would take options such as -qmljsdebugger for itself.
    const QCoreApplication application(ownArguments, argv);
    return weir::app::CommandLine().execute(argc, argv);
}
