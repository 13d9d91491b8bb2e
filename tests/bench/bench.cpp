#include "tests/bench/bench.h"

#include "core/support/digest.h"
#include "core/support/text.h"
#include "tests/support/testing.h"

#include <QFile>

#include <algorithm>
#include <cmath>

namespace weir::testing {

BenchOptions &benchOptions()
{
    static BenchOptions options;
    return options;
}

std::int64_t scaled(std::int64_t count)
{
    return std::max<std::int64_t>(std::llround(double(count) * benchOptions().scale), 10);
}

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
    const BenchOptions &options = benchOptions();
    arguments.insert(arguments.begin(), options.weirctl);
    arguments.insert(arguments.begin(), options.prefix.begin(), options.prefix.end());
    const auto start = SteadyClock::now();
    Program program(arguments, {"/usr/bin/env"});
    Run run;
    do
        run.peakMegabytes = std::max(run.peakMegabytes, peakMegabytesOf(program.id()));
    while (!program.endsWithin(20));
    run.seconds = toSeconds(SteadyClock::now() - start);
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

std::string bodyFor(std::int64_t row, int day, std::size_t kilobytes)
{
    std::string body =
        fmt::format(R"({{"id":"{}","version":"{}")", keyFor(row), row % 10 == 0 ? day : 0);
    for (int field = 0; field < 12; ++field) {
        body += fmt::format(R"(,"field{:02}":")", field);
        body.append(kilobytes * 1000 / 12 - 14, char('a' + (row + field) % 26)).push_back('"');
    }
    return body + '}';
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
