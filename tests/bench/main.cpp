#include "tests/bench/arena.h"
#include "ui/live/background_task.h"
#include "ui/theme/theme.h"

#include <QApplication>
#include <QCommandLineParser>
#include <QFileInfo>
#include <QScopeGuard>

namespace weir::testing {
namespace {

/// Gives false if a value makes no sense.
bool readOptions(QCommandLineParser &parser)
{
    parser.addHelpOption();
    parser.addOptions(
        {{"on", "Only this broker: sandbox or rabbitmq.", "BROKER"},
         {"near", "Only without the added round trip."},
         {"afar", "Only with 20 ms of round trip."},
         {"runs", "How many turns each side of a ratio takes.", "N"},
         {"scale", "A factor for the numbers of messages.", "FACTOR", "1"},
         {"weirctl", "Measure this program.", "PATH"},
         {"prefix", "Run the measured weirctl through this, as in 'perf record'.", "COMMAND"}});
    parser.process(QApplication::arguments());

    BenchOptions &options = benchOptions();
    options.broker = parser.value("on").toLower().toStdString();
    if (parser.isSet("near") != parser.isSet("afar"))
        options.isAfar = parser.isSet("afar");
    if (parser.isSet("runs"))
        options.runs = parser.value("runs").toInt();
    options.scale = parser.value("scale").toDouble();
    if (parser.isSet("weirctl"))
        options.weirctl = QFileInfo(parser.value("weirctl")).absoluteFilePath().toStdString();
    for (const QString &word : QProcess::splitCommand(parser.value("prefix")))
        options.prefix.push_back(word.toStdString());
    return options.scale > 0 && options.runs.value_or(1) > 0
           && (options.broker.empty() || options.broker == "sandbox"
               || options.broker == "rabbitmq");
}

} // namespace
} // namespace weir::testing

// Runs the benchmarks that the arguments name, or all of them.
int main(int argc, char **argv)
{
    using namespace weir::testing;
    if (qEnvironmentVariableIsEmpty("DISPLAY"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    weir::ui::applyTheme(weir::ui::ThemeMode::Light);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);

    QMap<QString, void (*)()> benchmarks = {{"speed", benchmarkSpeed},
                                            {"speed-snapshots", benchmarkSpeedOfSnapshots},
                                            {"forward", benchmarkForward},
                                            {"replay", benchmarkReplay},
                                            {"send", benchmarkSend},
                                            {"memory-discard", benchmarkMemoryOfDiscard},
                                            {"memory-million", benchmarkMemoryOfMillion},
                                            {"memory-prefetch", benchmarkMemoryOfPrefetch},
                                            {"credits", benchmarkCredits},
                                            {"http", benchmarkHttp},
                                            {"command", benchmarkCommand},
                                            {"deletions", benchmarkDeletions},
                                            {"latency", benchmarkLatency},
                                            {"verdicts", benchmarkVerdicts},
                                            {"dedupe", benchmarkDedupe},
                                            {"consumers", benchmarkConsumers},
                                            {"dead-letters", benchmarkDeadLetters},
                                            {"simulator", benchmarkSimulator},
                                            {"estate", benchmarkEstate},
                                            {"team", benchmarkTeam}};
    const QStringList usual = benchmarks.keys();
    benchmarks.insert({{"speed-inside", benchmarkSpeedInside}, {"soak", soak}});
    QCommandLineParser parser;
    parser.addPositionalArgument("BENCHMARK", benchmarks.keys().join(", "), "[BENCHMARK]...");
    const auto isKnown = [&benchmarks](const QString &name) { return benchmarks.contains(name); };
    if (!readOptions(parser) || !std::ranges::all_of(parser.positionalArguments(), isKnown))
        parser.showHelp(2);

    const auto succeedsApart = [](const QString &name) { // A process each, for its peak of memory.
        const QStringList arguments = QApplication::arguments().mid(1) << name;
        return QProcess::execute(QApplication::applicationFilePath(), arguments) == 0;
    };
    if (parser.positionalArguments().isEmpty())
        return std::ranges::all_of(usual, succeedsApart) ? 0 : 1;

    const QScopeGuard stopper([] { Arena::stopRabbitMq(); });
    int status = 0;
    for (const QString &name : parser.positionalArguments()) {
        try {
            benchmarks[name]();
        } catch (const std::exception &problem) { // Unwinding has stopped its servers.
            fmt::print(stderr, "{} failed: {}\n", name.toStdString(), problem.what());
            status = 1;
        }
        weir::ui::BackgroundTask::waitForAll();
    }
    return status;
}
