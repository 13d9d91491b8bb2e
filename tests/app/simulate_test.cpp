#include "tests/support/desk.h"
#include "tests/support/testing.h"

namespace weir::testing {

class SimulateTest : public QObject
{
    Q_OBJECT

private slots:
    void everyDocumentIsAccountedFor()
    {
        const Desk desk;
        const Texts command{
            "simulate",         "--json", "--arrival",   "50",  "--service-ms", "100",
            "--service",        "fixed",  "--consumers", "4",   "--failure",    "0.5",
            "--max-deliveries", "2",      "--seconds",   "100", "--seed",       "7"};
        const Program::Ending ending = desk.ctl(command);
        QCOMPARE(desk.ctl(command).out, ending.out);
        const json::Node result = ending.json();
        for (const json::Node &side : result.children) {
            const auto count = [&side](const char *key) { return std::stoll(at(side, key)); };
            QCOMPARE(count("arrived"), count("completed") + count("failed") + count("unfinished"));
            QCOMPARE(at(side, "arrived"), at(result, "synchronous/arrived"));
            QCOMPARE(std::stod(at(side, "throughput")), double(count("completed")) / 100);
        }
        QCOMPARE(at(result, "synchronous/retried"), "0");
        QVERIFY(at(result, "event_driven/retried") != "0");
        QVERIFY(!QFileInfo::exists(QString::fromStdString(desk.folder.path("data"))));
    }

    void aValueOutOfRangeIsRefusedByItsFlag()
    {
        const Desk desk;
        for (const auto &[flag, value] :
             std::vector<std::pair<std::string, std::string>>{{"--arrival", "0"},
                                                              {"--arrival", "nan"},
                                                              {"--arrival", "1e8"},
                                                              {"--service-ms", "-1"},
                                                              {"--service-ms", "inf"},
                                                              {"--service", "normal"},
                                                              {"--consumers", "0"},
                                                              {"--consumers", "1.5"},
                                                              {"--sync-workers", "0"},
                                                              {"--failure", "1.01"},
                                                              {"--max-deliveries", "0"},
                                                              {"--seconds", "0"},
                                                              {"--seconds", "1e8"},
                                                              {"--seed", "-1"},
                                                              {"--target-ms", "0"}}) {
            const Program::Ending ending = desk.ctl({"simulate", flag, value});
            QCOMPARE(ending.status, 2);
            WEIR_CONTAINS(ending.err, flag);
        }
    }

    void itSaysWhenThereIsNoGainAndSizes()
    {
        const std::string out =
            Desk().ctl({"simulate", "--arrival", "4", "--target-ms", "400"}).out;
        WEIR_CONTAINS(out, "zero in the long run");
        WEIR_CONTAINS(out, "It takes 2 consumers");
        WEIR_CONTAINS(out, "The synchronous side takes 2 workers");
    }

    void theSynchronousSideHasItsOwnWorkers()
    {
        const Desk desk;
        QCOMPARE(desk.ctl({"simulate", "--sync-workers", "1"}).out, desk.ctl({"simulate"}).out);
        const json::Node equal = desk.ctl({"simulate", "--json", "--sync-workers", "4"}).json();
        QCOMPARE(at(equal, "synchronous/p95_latency_s"), at(equal, "event_driven/p95_latency_s"));
        WEIR_CONTAINS(desk.ctl({"simulate", "--sync-workers", "4", "--consumers", "1"}).out,
                      "and -23.1% in the long run");
    }
};

WEIR_REGISTER_TEST(SimulateTest)

} // namespace weir::testing

#include "simulate_test.moc"
