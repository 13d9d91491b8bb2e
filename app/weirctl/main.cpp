#include "app/weirctl/command.h"

#include <QCoreApplication>

int main(int argc, char **argv)
{
    int ownArguments = 1; // Qt would take options such as -qmljsdebugger for itself.
    const QCoreApplication application(ownArguments, argv);
    return weir::app::runCommandLine(argc, argv);
}
