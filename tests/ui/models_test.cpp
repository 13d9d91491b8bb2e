#include "tests/support/testing.h"
#include "ui/browser/letter_selection.h"
#include "ui/charts/chart_line.h"
#include "ui/models/text_table_model.h"
#include "ui/pages/overview/changes_model.h"
#include "ui/pages/overview/pipeline_graph.h"
#include "ui/theme/figures.h"

#include <QAbstractItemModelTester>

#include <cmath>
#include <numeric>

namespace weir::testing {

class ModelsTest : public QObject
{
    Q_OBJECT

private slots:
    void aNumberStaysOnTheLineOfItsUnit()
    {
        QCOMPARE(ui::withUnitsAttached("3 synchronous callers wait 40 ms or 1.8 s."),
                 "3 synchronous callers wait 40\u00A0ms or 1.8\u00A0s.");
    }

    void changesAreAddedOnceAndBounded()
    {
        ui::ChangesModel model;
        const QAbstractItemModelTester tester(&model);
        metrics::EngineSnapshot snapshot{{{.name = "s"}}};
        for (int number = 1; number <= 700; ++number) {
            snapshot.stages[0].dedupe.add({.key = {"P", std::to_string(number)}});
            if (number % 70 == 0)
                model.addFrom(snapshot);
        }
        model.addFrom(snapshot);
        QCOMPARE(model.rowCount(), ui::ChangesModel::maxRows);
        QCOMPARE(model.change(0).key.id, "700");
        QCOMPARE(model.change(499).key.id, "201");
    }

    void aScatteredSelectionIsWholeWhereverTheViewIs()
    {
        std::vector<std::int64_t> all(10'000);
        std::iota(all.begin(), all.end(), 1);
        std::vector<std::int64_t> chosen;
        std::ranges::copy_if(all, std::back_inserter(chosen), [](auto n) { return n % 3 == 0; });
        ui::LetterModel model;
        model.setLetters({}, all, {"sequence"});
        ui::LetterSelection selection(model, nullptr);
        selection.setRowsInView({0, 20});
        selection.selectRuns(selection.runsOf(chosen));
        QCOMPARE(selection.sequences(), chosen);
        QVERIFY(selection.selection().size() < 100);

        selection.setRowsInView({9000, 9020});
        for (int row = 9000; row <= 9020; ++row)
            QCOMPARE(selection.isRowSelected(row), all[row] % 3 == 0);
        QCOMPARE(selection.sequences(), chosen);

        using Flag = QItemSelectionModel;
        selection.select(model.index(9002, 0), Flag::Toggle | Flag::Rows);
        selection.select(model.index(9003, 0), Flag::Toggle | Flag::Rows);
        *std::ranges::find(chosen, 9003) = 9004;
        selection.setRowsInView({0, 20});
        QCOMPARE(selection.sequences(), chosen);
        QCOMPARE(selection.count(), std::ssize(chosen));

        selection.select(model.index(4, 0), Flag::ClearAndSelect | Flag::Rows);
        QCOMPARE(selection.sequences(), std::vector<std::int64_t>{5});
    }

    void textTablesShowTextAsText()
    {
        ui::TextTableModel model;
        const QAbstractItemModelTester tester(&model);
        model.setTable({"a", "b"}, {{"short row"}});
        model.append({{"1", "<img src='x'> and more than fits in a cell"}});
        QCOMPARE(model.rowCount(), 2);
        WEIR_CONTAINS(model.index(1, 1).data(Qt::ToolTipRole).toString().toStdString(), "&lt;img");
        model.setTable({"a", "b"});
        QCOMPARE(model.rowCount(), 0);
    }

    void thePipelineFlowsLeftToRightWithItsRates()
    {
        const auto project = must(
            project::Project::parse("[queues.work]\n[queues.in]\n[topics.t.subscriptions.changed]"
                                    "\nfilter = \"IsDuplicate = 'FALSE'\"\nforward_to = 'work'\n"
                                    "[topics.t.subscriptions.eu]\nfilter = \"region = "
                                    "'EU'\"\n[[dedupe]]\nname = 's'\nfrom = 'in'\nto = 't'",
                                    "p"));
        const ui::PipelineGraph graph(project);
        QCOMPARE(graph.columns, 5);
        QCOMPARE(graph.rows, 2);

        metrics::Timeline timeline({});
        metrics::EngineSnapshot snapshot{{{.name = "s"}}};
        timeline.observe(snapshot, {}, fromUnixMs(0));
        snapshot.stages[0].dedupe.total[dedupe::Verdict::Changed] = 10;
        snapshot.stages[0].dedupe.total[dedupe::Verdict::Duplicate] = 90;
        timeline.observe(snapshot, {}, fromUnixMs(1000));
        QStringList rates;
        for (const std::optional<double> rate : graph.rates(project, timeline))
            rates << QString::fromStdString(graph.nodes[graph.edges[rates.size()].to].name) + ' '
                         + ui::rateText(rate);
        QCOMPARE(rates.join(", "),
                 "s 100/s, t 100/s, t/Subscriptions/changed 10/s, t/Subscriptions/eu –, work 10/s");
    }

    void outlinesThatMakeACircleAreStillDrawn()
    {
        project::Project joined;
        joined.entities = {{.path = "a"}, {.path = "b"}};
        joined.consumers = {{"there", "a", "b"}, {"back", "B", "a"}};
        QCOMPARE(ui::PipelineGraph(joined).columns, 4);
    }

    void linesKeepTheirGapsAndPeaks()
    {
        QList<QPointF> points;
        for (int x = 0; x < 1000; ++x)
            points.emplace_back(x, x == 500 ? NAN : x == 123 ? 99 : 1);
        const QList<QList<QPointF>> runs = ui::runsOf(points, 50);
        QCOMPARE(runs.size(), 2);
        QVERIFY(runs[0].size() <= 20 && runs[0].contains(QPointF(123, 99)));
    }

    void roundingClaimsNeitherAllNorNone()
    {
        QCOMPARE(ui::percentText(48176.0 / 48184), "99.9%");
        QCOMPARE(ui::percentText(1), "100.0%");
        QCOMPARE(ui::percentText(1e-6), "0.1%");
    }
};

WEIR_REGISTER_TEST(ModelsTest)

} // namespace weir::testing

#include "models_test.moc"
