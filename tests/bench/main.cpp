#include "tests/bench/bench.h"
#include "ui/live/background_task.h"
#include "ui/theme/theme.h"

#include <QApplication>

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
                                            {"speed-afar", benchmarkSpeedAfar},
                                            {"speed-snapshots", benchmarkSpeedOfSnapshots},
                                            {"deletions", benchmarkDeletions},
                                            {"latency", benchmarkLatency},
                                            {"verdicts", benchmarkVerdicts},
                                            {"replays", benchmarkReplays},
                                            {"dedupe", benchmarkDedupe},
                                            {"consumers", benchmarkConsumers},
                                            {"dead-letters", benchmarkDeadLetters},
                                            {"simulator", benchmarkSimulator},
                                            {"estate", benchmarkEstate},
                                            {"team", benchmarkTeam}};
    if (argc == 1) {
        for (const QString &name : benchmarks.keys()) { // A process each, for its peak of memory.
            if (QProcess::execute(QApplication::applicationFilePath(), {name}) != 0)
                return 1;
        }
    }
    benchmarks["soak"] = soak;
    for (const QString &name : QApplication::arguments().mid(1)) {
        if (!benchmarks.contains(name))
            qFatal("The benchmarks are: %s", qPrintable(benchmarks.keys().join(", ")));
        try {
            benchmarks[name]();
        } catch (const std::runtime_error &) {
            return 1; // It has said why, and unwinding has stopped its servers.
        }
        weir::ui::BackgroundTask::waitForAll();
    }
}
