#include "core/support/os/child_process.h"

#include <csignal>
#include <sys/prctl.h>
#include <unistd.h>
#include <utility>

namespace weir::os {

bool ChildProcess::launch(const QString &program, const QStringList &arguments)
{
    setChildProcessModifier([] {
        ::setpgid(0, 0);
        ::signal(SIGXFSZ, SIG_DFL);
        ::prctl(PR_SET_PDEATHSIG, SIGKILL); // Its message is about to go to someone else.
    });
    start(program, arguments);
    if (!waitForStarted())
        return false;
    m_group = processId();
    return true;
}

void ChildProcess::killGroup()
{
    if (const qintptr group = std::exchange(m_group, 0); group > 0)
        ::kill(-pid_t(group), SIGKILL);
    kill();
    waitForFinished();
}

QString variableKey(const QString &name)
{
    return name;
}

} // namespace weir::os
