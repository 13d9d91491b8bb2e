#include "core/engine/dedupe/control_message.h"
#include "tests/support/promises.h"
#include "tests/support/rabbit_shop.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/workbench.h"

namespace weir::testing {

/// Publishers of AMQP 0-9-1 and of AMQP 1.0 share a stage's input.
class RabbitMixedInputTest : public QObject
{
    Q_OBJECT

    std::optional<RabbitShop> m_rabbit;

    static std::string forwarding()
    {
        return consumerProject("handler = 'forward'\nconcurrency = 1");
    }

    static Message withSubject()
    {
        Message message = onKeys(1, 1).front();
        message.setField(Message::Field::Subject, Value::text("Greeting"));
        return message;
    }

    static Program::Ending run(const RabbitBus &bus)
    {
        return Program(bus.with({"run", "--until-idle"})).finish();
    }

    auto choosing(const RabbitBus &bus, const std::string &dialect) const
    {
        return bus.workspaceAt(m_rabbit->url() + "?dialect=" + dialect);
    }

private slots:
    void initTestCase()
    {
        WEIR_NEEDS_RABBIT();
        m_rabbit.emplace(4);
    }

    void cleanupTestCase() { m_rabbit.reset(); }

    void aSubjectFurtherBackStopsTheStageAndNoRestartCostsADelivery()
    {
        const RabbitBus bus(*m_rabbit, forwarding());
        m_rabbit->shop({"send", "in", "nested", "plain"});
        send(*bus, "in", {withSubject()});
        for (int start = 0; start < 3; ++start) {
            const Program::Ending ending = run(bus);
            QCOMPARE(ending.status, 1);
            WEIR_CONTAINS(ending.err, "?dialect=1.0");
        }
        const auto left = m_rabbit->shop({"take", "in"});
        QCOMPARE(left.size(), 3U);
        QCOMPARE(at(left.at(0), "message_id"), "nested 0");
        QCOMPARE(at(left.at(0), "headers/x-delivery-count"), "2");
        QCOMPARE(run(bus).status, 0);
        m_rabbit->shop({"send", "in", "nested"}); // The empty queue has lost its mark.
        QCOMPARE(run(bus).status, 0);
        QCOMPARE(m_rabbit->shop({"compare", "out"}).at(0).text, "nested 0");
    }

    void anEarlierSubjectMakesTheStageWaitForAChoice_data()
    {
        QTest::addColumn<QString>("dialect");
        QTest::addColumn<bool>("keepsTables");
        QTest::newRow("1.0") << "1.0" << false;
        QTest::newRow("0-9-1") << "0-9-1" << true;
    }

    void anEarlierSubjectMakesTheStageWaitForAChoice()
    {
        QFETCH(QString, dialect);
        QFETCH(bool, keepsTables);
        const RabbitBus bus(*m_rabbit, stageProject());
        const auto engine = must(engine::Engine::start(bus.workspace(), {}));
        send(*bus, "in", {withSubject()});
        waitUntil([&] { return engine->snapshot().settled() == 1; });
        QCOMPARE(takeAll(*bus, "out").at(0).field(Message::Field::Subject).toText(), "Greeting");
        m_rabbit->shop({"send", "in", "nested"});
        waitUntil([&] { return statusOf(*engine).state == metrics::StageStatus::State::Waiting; });
        WEIR_CONTAINS(statusOf(*engine).problem->message, "weir.mixed");
        engine->stopAndWait();
        QCOMPARE(engine->snapshot().settled(), 1);

        QVERIFY(runUntilIdle(choosing(bus, dialect.toStdString())).stages.at(0).warnings.empty());
        const auto outputs = m_rabbit->shop({"take", "out"});
        QCOMPARE(outputs.size(), 1U);
        QCOMPARE(json::compact(outputs.at(0)).find(R"("list":)") != std::string::npos, keepsTables);
    }

    void weirsOwnMessagesSuitEitherProtocol()
    {
        const RabbitBus bus(*m_rabbit, stageProject());
        m_rabbit->shop({"send", "in", "nested"});
        const Messages own = onKeys(1200, 3); // More than the look takes.
        send(*bus, "in", {dedupe::withdrawalOf("P", {"unknown"})});
        send(*bus, "in", own);
        QVERIFY(runUntilIdle(bus.workspace()).stages.at(0).warnings.contains("input"));
        Texts expected = numbers(1200);
        expected.insert(expected.begin(), "nested 0");
        QCOMPARE(bodiesOf(takeAll(*choosing(bus, "0-9-1"), "out")), expected);
    }

    void aDecimalStopsAStageThatMustKeepToAmqp10()
    {
        const RabbitBus bus(*m_rabbit, forwarding());
        m_rabbit->shop({"send", "in", "decimal"});
        const auto engine = must(engine::Engine::start(choosing(bus, "1.0"), {}));
        waitUntil([&] { return statusOf(*engine).state == metrics::StageStatus::State::Waiting; });
        WEIR_CONTAINS(statusOf(*engine).problem->message, "decimal header");
        QCOMPARE(m_rabbit->shop({"compare", "in"}).at(0).text, "decimal 0");
    }
};

WEIR_REGISTER_TEST(RabbitMixedInputTest)

} // namespace weir::testing

#include "rabbit_mixed_input_test.moc"
