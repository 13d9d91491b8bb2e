#include "core/engine/consumer/handler_pool.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/testing.h"

namespace weir::testing {
namespace {

project::ConsumerSettings scriptedSettings()
{
    project::ConsumerSettings settings;
    settings.to = "out";
    settings.handler.name = "script";
    return settings;
}

consumer::Deliveries deliveriesOf(int count)
{
    consumer::Deliveries deliveries;
    for (Message &message : withBodies(numbers(count)))
        deliveries.push_back(consumer::Delivery::of({{}, std::move(message)}));
    return deliveries;
}

} // namespace

class HandlerPoolTest : public QObject
{
    Q_OBJECT

private slots:
    void largeOutputsHoldBackFurtherDeliveries()
    {
        const Script script([](const Message &, handlers::HandlerContext &context) {
            context.publish(Message::withBody(std::string(1 << 20, 'x')));
            return handlers::Handled();
        });
        consumer::HandlerPool pool(scriptedSettings());
        pool.add(deliveriesOf(40));
        for (const std::size_t expected : {16, 16, 8}) {
            waitUntil([&] { return pool.load().finished >= expected && pool.load().running == 0; });
            const consumer::Deliveries finished = pool.takeFinished();
            QCOMPARE(finished.size(), expected);
            pool.releaseOutputs(expected * finished.front()->outputBytes);
        }
    }

    void theOwnerHearsOfEveryDelivery()
    {
        const Script script(echo);
        consumer::HandlerPool pool(scriptedSettings());
        pool.setConcurrency(4);
        pool.add(deliveriesOf(1234));
        for (std::size_t taken = 0; taken < 1234; taken += pool.takeFinished().size())
            waitUntil([&] { return pool.wantsEmptying(); });
        QCOMPARE(sorted(script.calls()), sorted(numbers(1234)));
    }

    void rejectionsShowThePaceAndOutagesDoNot()
    {
        for (const bool rejects : {false, true}) {
            const Script script(
                [=](const Message &, handlers::HandlerContext &) -> handlers::Handled {
                    return rejects ? handlers::permanentFailure("Bad", "")
                                   : handlers::transientFailure("Down", "");
                });
            consumer::HandlerPool pool(scriptedSettings());
            pool.add(deliveriesOf(1));
            waitUntil([&] { return pool.load().finished == 1; });
            QCOMPARE(pool.load().usualTime.has_value(), rejects);
        }
    }

    void allItsWorkersCanBeBusyAtOnce()
    {
        Gate gate;
        consumer::HandlerPool pool(scriptedSettings());
        pool.setConcurrency(256);
        pool.add(deliveriesOf(300));
        waitUntil([&] { return pool.load().running == 256; });
        QCOMPARE(pool.load().waiting, 44U);
        gate.isOpen = true;
        waitUntil([&] { return pool.load().finished == 300; });
    }
};

WEIR_REGISTER_TEST(HandlerPoolTest)

} // namespace weir::testing

#include "handler_pool_test.moc"
