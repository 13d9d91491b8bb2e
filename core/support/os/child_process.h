#pragma once

#include <QProcess>

namespace weir::os {

/// A program in a group of its own, with all that it starts. The group ends with this object, and
/// the program also when Weir dies. Ctrl+C does not reach it. Owned by one thread.
class ChildProcess : public QProcess
{
public:
    ~ChildProcess() override { killGroup(); }

    /// Each argument arrives as it is. After a failure, see `errorString`.
    bool launch(const QString &program, const QStringList &arguments);
    /// Also what a program that has ended left running.
    void killGroup();

private:
    qintptr m_group = 0;
};

/// The same for two names of one environment variable.
QString variableKey(const QString &name);

} // namespace weir::os
