#include "tests/bench/bench.h"

#include "core/support/digest.h"
#include "core/support/text.h"
#include "tests/support/testing.h"

#include <QFile>
#include <QThread>

#include <algorithm>

namespace weir::testing {

double median(std::vector<double> values)
{
    std::ranges::sort(values);
    return values.at(values.size() / 2);
}

std::string rateText(double rate)
{
    return grouped(std::int64_t(rate)) + "/s";
}

Measurement repeated(const std::function<Measurement()> &measure)
{
    std::array runs = {measure(), measure(), measure()};
    std::ranges::sort(runs, {}, &Measurement::rate);
    return {runs[1].rate, std::ranges::max(runs, {}, &Measurement::peakMegabytes).peakMegabytes,
            std::ranges::max(runs, {}, &Measurement::longestStallMs).longestStallMs};
}

std::int64_t peakMegabytesOf(qint64 process)
{
    QFile status(QString("/proc/%1/status").arg(process));
    status.open(QFile::ReadOnly);
    const QString kilobytes = QString(status.readAll()).section("VmHWM:", 1).section("kB", 0, 0);
    return (kilobytes.toLongLong() + 1023) / 1024;
}

Run runWeirctl(std::vector<std::string> arguments)
{
    arguments.emplace_back("--json");
    Program program(arguments);
    Run run;
    for (std::int64_t peak = 1; peak > 0; QThread::msleep(50)) {
        peak = peakMegabytesOf(program.id());
        run.peakMegabytes = std::max(run.peakMegabytes, peak);
    }
    const Program::Ending ending = program.finish();
    if (ending.status != 0)
        giveUp(ending.err);
    run.result = ending.json();
    return run;
}

std::string keyFor(std::int64_t row)
{
    return toHex(Digest::of(std::to_string(row)).view()).substr(0, 16);
}

std::string bodyFor(std::int64_t row, int day)
{
    json::Node record =
        json::Node::object().add("id", keyFor(row)).add("version", row % 10 == 0 ? day : 0);
    for (int field = 0; field < 12; ++field)
        record.add(fmt::format("field{:02}", field),
                   std::string(69, char('a' + (row + field) % 26)));
    return json::compact(record);
}

std::string feedFor(std::int64_t rows, int day)
{
    std::string text;
    for (std::int64_t row = 0; row < rows; ++row)
        text += bodyFor(row, day) + '\n';
    return text;
}

StallWatch::StallWatch()
{
    m_heartbeat.setTimerType(Qt::PreciseTimer);
    m_heartbeat.callOnTimeout(
        [this] { m_longestMs = std::max<std::int64_t>(m_longestMs, m_sinceBeat.restart()); });
    m_sinceBeat.start();
    m_heartbeat.start(5);
}

} // namespace weir::testing
