#include "core/project/workspace/workspace.h"
#include "tests/support/desk.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

#include <QRegularExpression>

namespace weir::testing {
namespace {

/// All that a terminal gets from weirctl. `typed` is the answer to its first question.
QString onTerminal(const Desk &desk, const std::string &arguments, QStringList environment = {},
                   const std::string &typed = {})
{
    environment << "SHELL=/bin/sh"
                << QString::fromStdString("WEIR_DATA=" + desk.folder.path("data"))
                << QString::fromStdString("CTL=" + Program::pathOf("weirctl"))
                << QString::fromStdString("FEED=" + inSource("docs/examples/monday.csv"));
    Program script({"-c", R"(echo "$0" | script --quiet --command "$1" /dev/null)", typed,
                    R"("$CTL" )" + arguments},
                   {"/bin/sh", environment});
    return QString::fromStdString(script.finish().out);
}

constexpr const char *sendingAFeed = R"(send dedupe-queue "$FEED" --process Parts --key id)";

} // namespace

class TerminalTest : public QObject
{
    Q_OBJECT

private slots:
    void initTestCase()
    {
        WEIR_NOT_ON_WINDOWS("It needs Linux's script. check-windows tries the console instead.");
    }

    void withNoColorNothingIsColoured()
    {
        const Desk desk;
        const QRegularExpression colour(R"(\e\[[\d;:]*m)");
        // The progress bar proves that it saw a terminal.
        for (const auto &[arguments, expected] :
             {std::pair(sendingAFeed, "\033[K"), std::pair("run --until-idle", "Duplicate"),
              std::pair("status", "Dead letters"), std::pair("doctor", "Sign-in"),
              std::pair("--help", "Example"), std::pair("stauts", "Did you mean")}) {
            const QString shown =
                onTerminal(desk, arguments, {"TERM=xterm-256color", "NO_COLOR=1"});
            QVERIFY2(shown.contains(expected) && !shown.contains(colour), qPrintable(shown));
        }
    }

    void aDumbTerminalGetsNoEscapes()
    {
        const QString shown = onTerminal(Desk(), sendingAFeed, {"TERM=dumb"});
        QVERIFY2(shown.contains("Sent 5 messages") && !shown.contains('\033'), qPrintable(shown));
    }

    void onlyAYesReplacesAFile()
    {
        const Desk desk;
        const std::string command = "dlq export worker-queue " + desk.folder.write("old", "mine");
        WEIR_CONTAINS(onTerminal(desk, command).toStdString(), "Replace it?");
        QCOMPARE(desk.folder.read("old"), "mine");
        WEIR_CONTAINS(onTerminal(desk, command, {}, "y").toStdString(), "Exported 0");
    }

    void onlyAYesPrunes()
    {
        const Desk desk;
        bury(*must(workspace::Workspace::open({desk.folder.path("data")})), "worker-queue",
             identified({"m"}));
        QCOMPARE(desk.ctl({"dlq", "discard", "worker-queue", "--yes"}).status, 0);
        const std::string prune = "dlq prune --older-than 0";
        WEIR_CONTAINS(onTerminal(desk, prune).toStdString(), "Nothing was changed.");
        WEIR_CONTAINS(onTerminal(desk, prune, {}, "y").toStdString(), "Pruned 1 job.");
    }
};

WEIR_REGISTER_TEST(TerminalTest)

} // namespace weir::testing

#include "terminal_test.moc"
