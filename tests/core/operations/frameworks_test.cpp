#include "core/message/frameworks.h"
#include "core/project/workspace/error_queues.h"
#include "core/project/workspace/looking.h"
#include "core/support/text.h"
#include "core/support/threads/worker.h"
#include "tests/support/desk.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

// The error queues of NServiceBus, MassTransit, Rebus, Wolverine and Spring.
namespace weir::testing {
namespace {

using Headers = std::vector<std::pair<std::string, std::string>>;

Message failedWith(const std::string &id, const Headers &headers)
{
    Message message = identified({id}).front();
    message.setProperty("Tenant", Value::text("north"));
    for (const auto &[name, text] : headers) {
        if (name.starts_with("x-"))
            message.setAnnotation(name, Value::binary(text));
        else
            message.setProperty(name, Value::text(text));
    }
    return message;
}

Message fromNServiceBus(const std::string &id, const std::string &queue = "orders")
{
    return failedWith(id, {{"NServiceBus.MessageId", id},
                           {"NServiceBus.FailedQ", queue},
                           {"NServiceBus.Retries", "3"},
                           {"NServiceBus.Retries.Timestamp", "x"},
                           {"NServiceBus.TimeOfFailure", "2026-12-01 10:00:00:123456 Z"},
                           {"NServiceBus.ExceptionInfo.ExceptionType", "System.TimeoutException"},
                           {"NServiceBus.ExceptionInfo.Message", "Order " + id + " timed out."},
                           {"NServiceBus.ExceptionInfo.StackTrace",
                            "System.TimeoutException: Late.\r\n   at Shop.Handler.Handle()"}});
}

Message fromRebus(const std::string &id)
{
    return failedWith(
        id,
        {{"rbs2-msg-id", id},
         {"rbs2-source-queue", "billing"},
         {"rbs2-error-details",
          "2 unhandled exceptions: 12/01/2026 11:00:00 +01:00: System.Data.SqlClient.SqlException "
          "(0x80131904): Deadlock.\r\n   at Billing.Save()"}});
}

std::vector<Message> oneOfEach()
{
    return {
        fromNServiceBus("n1"),
        failedWith("m1", {{"MT-Reason", "fault"},
                          {"MT-Fault-ExceptionType", "System.FormatException"},
                          {"MT-Fault-Message", "Bad date."},
                          {"MT-Fault-Timestamp", "2026-12-01T10:00:00.1234567Z"},
                          {"MT-Fault-InputAddress",
                           "sb://ns.servicebus.windows.net/shop/stock?autodelete=300"}}),
        fromRebus("r1"),
        failedWith("w1", {{"exception-type", "System.IO.IOException"},
                          {"exception-message", "Disk full."},
                          {"exception-stack", "at A.B()"},
                          {"attempts", "3"},
                          {"failed-at", "1796119200123"},
                          {"original-destination", "asb://topic/events/audit"}}),
        failedWith("s1", {{"x-exception-message", "No such user"},
                          {"x-original-exchange", ""},
                          {"x-original-routingKey", "mail"},
                          {"x-exception-stacktrace",
                           "org.springframework.ListenerExecutionFailedException: Listener "
                           "threw\n\tat a.b(C.java:1)\nCaused by: java.lang.IllegalStateException: "
                           "No such user\n\tat d.e(F.java:2)"}})};
}

constexpr const char *shop = "[queues.error]\n[queues.orders]\n[queues.'shop/"
                             "stock']\n[queues.mail]\n[topics.events.subscriptions.audit]\n[topics."
                             "events.subscriptions.other]\n[queues.billing]\n";

std::string faultText(const Message &message)
{
    const frameworks::Fault fault = frameworks::faultOf(message).value();
    return fmt::format("{}|{}|{}|{}|{}", fault.framework, fault.type, fault.message, fault.source,
                       fault.time ? isoText(*fault.time) : "");
}

} // namespace

class FrameworksTest : public QObject
{
    Q_OBJECT

private slots:
    void eachIsKnownByItsHeaders()
    {
        const std::vector<Message> all = oneOfEach();
        QCOMPARE(faultText(all.at(0)), "NServiceBus|System.TimeoutException|Order n1 timed "
                                       "out.|orders|2026-12-01T10:00:00.123Z");
        QCOMPARE(
            faultText(all.at(1)),
            "MassTransit|System.FormatException|Bad date.|shop/stock|2026-12-01T10:00:00.123Z");
        QCOMPARE(faultText(all.at(2)),
                 "Rebus|System.Data.SqlClient.SqlException|Deadlock.|billing|");
        QCOMPARE(faultText(all.at(3)), "Wolverine|System.IO.IOException|Disk "
                                       "full.|events/Subscriptions/audit|2026-12-01T10:00:00.123Z");
        QCOMPARE(faultText(all.at(4)), "Spring|java.lang.IllegalStateException|No such user|mail|");
        QVERIFY(!frameworks::faultOf(
            failedWith("live", {{"NServiceBus.MessageId", "1"}, {"rbs2-source-queue", "q"}})));
        QCOMPARE(faultText(failedWith(
                     "1", {{"MT-Fault-InputAddress", "rabbitmq://host/vhost/in%20box?bind=true"}})),
                 "MassTransit|MassTransit gave no exception||in box|");
    }

    void eachReturnsToItsOwnSourceWithoutItsFailure()
    {
        const TestBus bus(shop);
        send(*bus, "error", oneOfEach());
        Workbench bench(*bus, "error", dialect::SubQueue::Main);
        WEIR_CONTAINS(textOf(bench.preview()), "Framework: MassTransit (1), NServiceBus (1)");
        QCOMPARE(bench.run().summary(), "5 done");
        Texts copies;
        for (const char *source :
             {"orders", "shop/stock", "billing", "events/Subscriptions/audit", "mail"}) {
            const Message copy = peekAll(*bus, source).at(0);
            Texts names{idOf(copy) == copy.body().bytes ? "same id" : "new id"};
            for (const Property &property : copy.properties()) {
                if (!property.name.starts_with("Weir"))
                    names.push_back(property.name);
            }
            QVERIFY(!frameworks::faultOf(copy) && !copy.annotation("x-original-routingKey"));
            copies.push_back(copy.body().bytes + ": " + joined(names, " "));
        }
        QCOMPARE(copies, (Texts{"n1: new id Tenant NServiceBus.MessageId", "m1: same id Tenant",
                                "r1: same id Tenant rbs2-msg-id", "w1: same id Tenant",
                                "s1: same id Tenant"}));
        QCOMPARE(countsOf(*bus, "error").active
                     + countsOf(*bus, "events/Subscriptions/other").active,
                 0);
    }

    void aKeptIdWaitsForDuplicateDetection()
    {
        const TestBus bus(shop + std::string("duplicate_window_seconds = 20"));
        send(*bus, "billing", identified({"r1"}));
        takeAll(*bus, "billing");
        send(*bus, "error", {fromRebus("r1")});
        Workbench bench(*bus, "error", dialect::SubQueue::Main);
        WEIR_CONTAINS(textOf(bench.preview()), "would drop it until 20 seconds after it failed");
        QCOMPARE(bench.run().summary(), "0 done, 1 failed");
        skipTime(std::chrono::seconds(21));
        QCOMPARE(bench.run().summary(), "1 done");
        QCOMPARE(idOf(peekAll(*bus, "billing").at(0)), "r1");
    }

    void aSourceThatIsNotNamedIsNeverGuessed()
    {
        const TestBus bus("[queues.orders]\n[queues.orders_skipped]\n[queues.error]");
        send(*bus, "orders_skipped", {failedWith("1", {{"MT-Reason", "skip"}})});
        QCOMPARE(Workbench(*bus, "orders_skipped", dialect::SubQueue::Main).run().summary(),
                 "1 done");
        QCOMPARE(countsOf(*bus, "orders").active, 1);
        send(*bus, "error",
             {failedWith("2", {{"x-exception-stacktrace", "a.BException"},
                               {"x-original-exchange", "shop"},
                               {"x-original-routingKey", "orders"}})});
        WEIR_CONTAINS(textOf(Workbench(*bus, "error", dialect::SubQueue::Main).preview()),
                      "Name a destination");
    }

    void aTrialSeesItsCopyComeBackUnderANewId()
    {
        const TestBus bus(shop);
        send(*bus, "error", {fromNServiceBus("1"), fromNServiceBus("2")});
        const Worker endpoint("endpoint", [&](const std::stop_token &stop) {
            while (countsOf(*bus, "orders").active == 0 && sleepFor(Milliseconds(5), stop)) {
            }
            Message again = peekAll(*bus, "orders").at(0);
            again.setField(Message::Field::MessageId, Value::text("fresh"));
            again.setProperty("NServiceBus.FailedQ", Value::text("orders"));
            send(*bus, "error", {again});
        });
        const Workbench::Outcome outcome =
            Workbench(*bus, "error", dialect::SubQueue::Main).run({.pace = {.trial = 1}});
        WEIR_CONTAINS(outcome.problem, "1 of 1 came back");
        QCOMPARE(outcome.summary(), "1 done, 1 left");
    }

    void errorQueuesAreFoundWhateverTheyAreCalled()
    {
        const TestBus bus("[queues.parked]\n[queues.error]\n[queues.orders]");
        send(*bus, "parked", {fromRebus("1")});
        send(*bus, "error", withBodies({"an application's own"}));
        send(*bus, "orders", {fromNServiceBus("sent back as it was")});
        workspace::ErrorQueues queues;
        queues.update(*bus, must(workspace::readEntities(*bus, {})),
                      workspace::ErrorQueues::Among::All, {});
        QVERIFY(queues.found() == (std::map<std::string, std::string>{{"parked", "Rebus"}}));
    }

    void usualNamesAreThoseOfErrorQueues()
    {
        for (const char *name : {"error.spring", "rebus-err", "shop.errors.orders"})
            QVERIFY2(frameworks::isErrorQueueName(name), name);
        for (const char *name : {"terror.alerts", "stderr", "error-budget"})
            QVERIFY2(!frameworks::isErrorQueueName(name), name);
    }

    void theCommandLineGroupsThemAndShowsTheStack()
    {
        const TestBus bus(shop);
        send(*bus, "error", {fromNServiceBus("4711"), fromNServiceBus("4712"), fromRebus("r")});
        const Desk desk;
        const auto ctl = [&](Texts arguments) {
            arguments.insert(arguments.end(), {"--bus", bus.endpoint().connectionString()});
            return desk.ctl(arguments);
        };
        WEIR_CONTAINS(ctl({"status"}).err, "error holds NServiceBus's failed messages");
        WEIR_CONTAINS(ctl({"dlq", "groups", "error"}).err, "add --collected");
        const json::Node group =
            ctl({"dlq", "groups", "error", "--collected", "--json"}).jsonLines().at(0);
        QCOMPARE(at(group, "count") + at(group, "reason") + at(group, "description"),
                 "2System.TimeoutExceptionOrder # timed out.");
        WEIR_CONTAINS(ctl({"dlq", "list", "error", "--collected"}).out,
                      "Late.\n      at Shop.Handler.Handle()\n");
        QCOMPARE(at(ctl({"dlq", "list", "error", "--collected", "--json"}).json(), "source"),
                 "billing");
    }
};

WEIR_REGISTER_TEST(FrameworksTest)

} // namespace weir::testing

#include "frameworks_test.moc"
