#pragma once

#include "tests/support/program.h"

#include <QElapsedTimer>
#include <QTimer>

#include <functional>

// What the benchmarks share. docs/benchmarks.md has their method.
namespace weir::testing {

/// What the command line has chosen.
struct BenchOptions
{
    std::string broker;         ///< "sandbox" or "rabbitmq"; empty is both.
    std::optional<bool> isAfar; ///< Unset, each benchmark has its own choice.
    std::optional<int> runs;    ///< Likewise.
    double scale = 1;
    std::string weirctl = Program::pathOf("weirctl"); ///< The one that is measured.
    std::vector<std::string> prefix;                  ///< A command that runs it.
};
BenchOptions &benchOptions();
/// By `--scale`.
std::int64_t scaled(std::int64_t count);

struct Measurement
{
    double rate = 0;
    std::int64_t peakMegabytes = 0;
    std::int64_t longestStallMs = 0;
};

/// "12,345/s"
std::string rateText(double rate);
double median(std::vector<double> values);

/// Of three runs: the median rate, and the worst of the other figures.
Measurement repeated(const std::function<Measurement()> &measure);

/// The kernel's high-water mark for a process, or 0 once it has gone.
std::int64_t peakMegabytesOf(qint64 process);

struct Run
{
    json::Node result;
    std::int64_t peakMegabytes = 0;
    double seconds = 0; ///< From its start to its end.
};
/// Runs weirctl with --json, and gives up if it fails.
Run runWeirctl(std::vector<std::string> arguments);

// Rows of 1 KiB with scattered keys. On each later day a tenth of them has changed.
std::string keyFor(std::int64_t row);
std::string bodyFor(std::int64_t row, int day, std::size_t kilobytes = 1);
/// As JSON Lines.
std::string feedFor(std::int64_t rows, int day);

/// The longest time for which its thread's event loop has not turned.
class StallWatch
{
public:
    StallWatch();

    std::int64_t longestMs() const { return m_longestMs; }

private:
    QTimer m_heartbeat;
    QElapsedTimer m_sinceBeat;
    std::int64_t m_longestMs = 0;
};

void benchmarkSpeed();
void benchmarkSpeedInside();
void benchmarkSpeedOfSnapshots();
void benchmarkDeletions();
void benchmarkLatency();
void benchmarkVerdicts();
void benchmarkDedupe();
void benchmarkConsumers();
void benchmarkDeadLetters();
void benchmarkEstate();
void benchmarkSimulator();
void benchmarkForward();
void benchmarkReplay();
void benchmarkSend();
void benchmarkMemoryOfDiscard();
void benchmarkMemoryOfMillion();
void benchmarkMemoryOfPrefetch();
void benchmarkCredits();
void benchmarkHttp();
void benchmarkCommand();
void benchmarkTeam();
void soak();

} // namespace weir::testing
