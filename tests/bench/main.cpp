#include "tests/bench/bench.h"
#include "ui/theme/theme.h"

#include <QApplication>

#include <QThreadPool>
#include <map>

// Runs the benchmarks that the arguments name, or all of them.
int main(int argc, char **argv)
{
    using namespace weir::testing;
    if (qEnvironmentVariableIsEmpty("DISPLAY"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    weir::ui::applyTheme(weir::ui::ThemeMode::Light);
    std::setvbuf(stdout, nullptr, _IOLBF, 0);

    const QMap<QString, void (*)()> benchmarks = {{"dedupe", benchmarkDedupe},
                                                  {"consumers", benchmarkConsumers},
                                                  {"dead-letters", benchmarkDeadLetters},
                                                  {"simulator", benchmarkSimulator}};
    for (const QString &name : argc > 1 ? QApplication::arguments().mid(1) : benchmarks.keys()) {
        if (!benchmarks.contains(name))
            qFatal("The benchmarks are: %s", qPrintable(benchmarks.keys().join(", ")));
        benchmarks[name]();
        QThreadPool::globalInstance()->waitForDone();
    }
}
