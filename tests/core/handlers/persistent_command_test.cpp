#include "core/project/builtin/builtin.h"
#include "tests/support/desk.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"

#include <QFile>

#include <set>

namespace weir::testing {
namespace {

/// A consumer's settings. The code runs for each message `m`, and may call `say` to answer.
std::string pythonWorker(const std::string &code)
{
    return "handler = 'command'\npersistent = true\ncommand = ['python3', '-c', '''\n"
           "import json, os, sys, time\n"
           "def say(outcome='complete', **more):\n"
           "    print(json.dumps(dict(id=m['id'], outcome=outcome, **more)), flush=True)\n"
           "def send(body): say(outputs=[dict(body=str(body))])\n"
           "for line in sys.stdin:\n"
           "    m = json.loads(line)\n    "
           + code + "\n''']\n";
}

class OneWorker
{
public:
    explicit OneWorker(const std::string &code)
        : m_handler(
            must(handlers::make(must(project::Project::parse(consumerProject(pythonWorker(code)),
                                                             m_folder.path("weir.toml")))
                                    .consumers[0]
                                    .handler)))
    {}

    std::string outcomeOf(const Message &message)
    {
        handlers::HandlerContext context({"out", "the key", 2});
        verdict = m_handler->handle(message, context);
        outputs = context.takeEffects().outputs;
        if (!verdict)
            return (verdict.error().kind == handlers::FailureKind::Permanent ? "dead " : "retry ")
                   + handlers::textOf(verdict.error());
        std::string text = "done";
        for (const Outgoing &output : outputs)
            text += ": " + output.message.body().bytes;
        return text;
    }

    handlers::Handled verdict;
    std::vector<Outgoing> outputs;

private:
    Scratch m_folder;
    std::unique_ptr<handlers::Handler> m_handler;
};

} // namespace

class PersistentCommandTest : public QObject
{
    Q_OBJECT

private slots:
    void answers_data()
    {
        QTest::addColumn<QString>("code");
        QTest::addColumn<QString>("outcome");
        const auto row = [](const char *name, const char *code, const char *outcome) {
            QTest::newRow(name) << code << outcome;
        };
        row("no output", "say()", "done");
        row("two outputs", "say(outputs=[dict(body='a'), dict(body_base64='Yg==')])", "done: a: b");
        row("any text passes", "send(m['body'])", "done: größer\n\u2028 😀");
        row("the facts",
            "send([m['attempt'], m['idempotency_key'], m['properties']['PrimaryKey']])",
            "done: [2, 'the key', 'k']");
        row("a dead letter", "say('dead-letter', reason='NoPrice', description='It has none.')",
            "dead NoPrice: It has none.");
        row("a retry", "say('retry', description='busy')", "retry CommandFailed: busy");
        row("stray lines are no answers", "print('hello'); print(line); send(1)", "done: 1");
        row("nor is a log line that quotes one",
            "print('next:', json.dumps(dict(id=m['id'], outcome='retry'))); send(1)", "done: 1");
        row("the last line needs no line break",
            "sys.stdout.write(json.dumps(dict(id=m['id'], outcome='complete'))); sys.exit()",
            "done");
        row("an unknown outcome", "say('fine')",
            "retry CommandAnswerInvalid: The answer of python3: /outcome must be 'complete', "
            "'retry' or 'dead-letter'.");
        row("a misspelt key", "say(output=[dict(body='a')])",
            "retry CommandAnswerInvalid: The answer of python3: /output is no known key.");
        row("an output without a body", "say(outputs=[{}])",
            "retry CommandAnswerInvalid: The answer of python3: /outputs/0 needs either 'body' or "
            "'body_base64'.");
        row("an exit", "sys.exit('no database')",
            "retry CommandFailed: python3 exited with 1 before it answered: no database");
        row("a line has a bound", "print('x' * 17_000_000, flush=True)",
            "dead OutputTooLarge: python3 wrote a line of more than 16 MiB.");
    }

    void answers()
    {
        QFETCH(QString, code);
        QFETCH(QString, outcome);
        QCOMPARE(OneWorker(code.toStdString()).outcomeOf(keyed("k", "größer\n\u2028 😀")),
                 outcome.toStdString());
    }

    void bytesThatAreNoTextPassBothWays()
    {
        const std::string bytes("\xFF\0\n\x80", 4);
        QCOMPARE(OneWorker("say(outputs=[dict(body_base64=m['body_base64'])])")
                     .outcomeOf(Message::withBody(bytes)),
                 "done: " + bytes);
    }

    void anOutputKeepsAndChangesProperties()
    {
        OneWorker worker("say(outputs=[dict(body='', content_type='text/csv', "
                         "properties=dict(n=7, ok=True, ProcessName=None))])");
        QCOMPARE(worker.outcomeOf(keyed("k", "")), "done: ");
        const Message &output = worker.outputs.at(0).message;
        QCOMPARE(output.field(Message::Field::ContentType).toText(), "text/csv");
        QVERIFY(output.properties()
                == (Properties{{"PrimaryKey", Value::text("k")},
                               {"n", Value::int64(7)},
                               {"ok", Value::boolean(true)}}));
    }

    void aRetryCanNameAWaitAndAnOutage()
    {
        OneWorker worker("say('retry', retry_after_seconds=1.5, outage=True)");
        worker.outcomeOf(keyed("k", ""));
        QCOMPARE(worker.verdict.error().retryAfter.count(), 1500);
        QVERIFY(worker.verdict.error().isOutage);
    }

    void aProgramThatEndsBetweenMessagesCostsNoAttempt()
    {
        OneWorker worker("send(m['body']); sys.exit()");
        for (const std::string &body : numbers(5))
            QCOMPARE(worker.outcomeOf(Message::withBody(body)), "done: " + body);
    }

    void eachWorkerKeepsItsProgramUntilTheEngineEnds()
    {
        const TestBus bus(consumerProject(pythonWorker("send(os.getpid())") + "concurrency = 3"));
        send(*bus, "in", withBodies(numbers(300)));
        QCOMPARE(textOf(bus.runUntilIdle().stages[0]), "completed 300");
        const Texts bodies = bodiesOf(peekAll(*bus, "out"));
        const std::set programs(bodies.begin(), bodies.end());
        QVERIFY(!programs.empty() && programs.size() <= 3);
        for (const std::string &id : programs)
            waitUntil([&] { return !isAlive(std::stoi(id)); });
    }

    void oneThatDiesOrHangsIsStartedAgain_data()
    {
        QTest::addColumn<QString>("mishap");
        QTest::addColumn<QString>("lastError");
        QTest::newRow("it dies") << (isWindows() ? "os._exit(-0x3FFFFFFB)"
                                                 : "os.kill(os.getpid(), 9)")
                                 << "python3 crashed before it answered";
        QTest::newRow("it hangs") << "time.sleep(600)"
                                  << "must be flushed";
    }

    void oneThatDiesOrHangsIsStartedAgain()
    {
        QFETCH(QString, mishap);
        QFETCH(QString, lastError);
        const TestBus bus(consumerProject(
            pythonWorker(mishap.toStdString() + " if m['body'] == '1' else send(m['body'])")
                + "timeout_seconds = 3",
            "max_deliveries = 1"));
        send(*bus, "in", withBodies(numbers(4)));
        QCOMPARE(textOf(bus.runUntilIdle().stages[0]), "completed 3, dead 1");
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), (Texts{"0", "2", "3"}));
        WEIR_CONTAINS(propertyOf(peekAll(*bus, "in/$DeadLetterQueue").at(0), "WeirLastError"),
                      lastError.toStdString());
    }

    void aBrokenProgramPausesAndMakesNoDeadLetter()
    {
        const TestBus bus(consumerProject(pythonWorker("this is no Python") + "pause_after = 3"));
        send(*bus, "in", withBodies(numbers(10)));
        QVERIFY(bus.runUntilIdle().stages[0].hasPausedItself());
        QCOMPARE(countsOf(*bus, "in").active, 10);
    }

    void theManualsWorkerWorks()
    {
        const TestBus bus(
            consumerProject("handler = 'command'\npersistent = true\ncommand = ['python3', '"
                            + inSource("docs/examples/worker.py") + "']"));
        send(*bus, "in", withBodies({"hello", "\xFF"}));
        bus.runUntilIdle();
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), Texts{"HELLO"});
        QCOMPARE(propertiesOf(peekAll(*bus, "in/$DeadLetterQueue"), "DeadLetterReason"),
                 Texts{"NotText"});
    }
};

WEIR_REGISTER_TEST(PersistentCommandTest)

} // namespace weir::testing

#include "persistent_command_test.moc"
