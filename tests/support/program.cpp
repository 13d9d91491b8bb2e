#include "tests/support/program.h"

#include "tests/support/testing.h"

#include <QTcpServer>

namespace weir::testing {
namespace {

constexpr int timeoutMs = 300'000;

} // namespace

json::Node Program::Ending::json() const
{
    if (out.empty())
        giveUp("there is no output; the error output is: " + err);
    return jsonLines().back();
}

std::vector<json::Node> Program::Ending::jsonLines() const
{
    std::vector<json::Node> lines;
    for (const QString &line : QString::fromStdString(out).split('\n', Qt::SkipEmptyParts))
        lines.push_back(must(json::parse(line.toStdString())));
    return lines;
}

Program::Program(const std::vector<std::string> &arguments) : Program(arguments, {}) {}

Program::Program(const std::vector<std::string> &arguments, const Setup &setup)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();

    for (const QString &entry : setup.environment)
        environment.insert(entry.section('=', 0, 0), entry.section('=', 1));
    m_process.setProcessEnvironment(environment);
    m_process.setWorkingDirectory(QString::fromStdString(setup.folder));
    if (setup.fileSizeLimit)
        limitFileSize(m_process, *setup.fileSizeLimit);

    QStringList list;
    for (const std::string &argument : arguments)
        list << QString::fromStdString(argument);
    if (const QString path = QString::fromStdString(pathOf(setup.name));
        setup.name.starts_with('/'))
        startOnLinux(m_process, path, list);
    else
        m_process.start(path, list);
    if (!m_process.waitForStarted())
        giveUp("cannot start " + setup.name);
}

Program &Program::feed(std::string_view bytes)
{
    m_process.write(bytes.data(), qint64(bytes.size()));
    m_process.closeWriteChannel();
    return *this;
}

std::string Program::readLine()
{
    while (!m_process.canReadLine()) {
        if (!m_process.waitForReadyRead(timeoutMs))
            giveUp("no line came; the error output is: "
                   + m_process.readAllStandardError().toStdString());
    }
    return m_process.readLine().trimmed().toStdString();
}

std::string Program::readErrorLine()
{
    m_process.setReadChannel(QProcess::StandardError);
    std::string line = readLine();
    m_process.setReadChannel(QProcess::StandardOutput);
    return line;
}

std::string Program::pathOf(const std::string &name)
{
    return name.starts_with('/') ? name : WEIR_BIN "/" + name;
}

bool Program::endsWithin(int milliseconds)
{
    return m_process.state() == QProcess::NotRunning || m_process.waitForFinished(milliseconds);
}

Program::Ending Program::finish()
{
    if (!endsWithin(timeoutMs))
        giveUp("the program did not end");
    return {m_process.exitStatus() == QProcess::NormalExit ? m_process.exitCode() : -1,
            m_process.readAllStandardOutput().toStdString(),
            m_process.readAllStandardError().toStdString()};
}

Program::Ending Program::terminate()
{
    askToStop(id());
    return finish();
}

void Program::kill()
{
    if (m_process.state() == QProcess::NotRunning)
        return;
    m_process.kill();
    m_process.waitForFinished();
}

std::uint16_t freePort()
{
    QTcpServer listener;
    listener.listen(QHostAddress::LocalHost);
    return listener.serverPort();
}

std::string at(const json::Node &object, const std::string &path)
{
    const json::Node *node = &object;
    for (const QString &step : QString::fromStdString(path).split('/')) {
        node = node->find(step.toStdString());
        if (!node)
            return "(missing)";
    }
    return node->text;
}

} // namespace weir::testing
