#include "core/message/bodies/gzip.h"
#include "core/project/builtin/builtin.h"
#include "core/support/text.h"
#include "core/support/threads/worker.h"
#include "tests/support/handler_call.h"
#include "tests/support/scripted_handler.h"
#include "tests/support/system.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/web_server.h"

#include <QFile>

namespace weir::testing {
namespace {

using namespace handlers;

std::string shell(const std::string &script)
{
    return "handler = 'command'\ncommand = ['sh', '-c', '''" + script + "''']";
}

std::string http(const WebServer &server)
{
    return "handler = 'http'\nurl = '" + server.url() + "'\n";
}

std::string schemaOutcome(const std::string &schema, const std::string &body)
{
    const Scratch folder;
    folder.write("s.json", schema);
    return outcomeOf("handler = 'validate'\nlevels = [{name = 'shape', schema = 's.json'}]",
                     Message::withBody(body), folder);
}

} // namespace

class HandlersTest : public QObject
{
    Q_OBJECT

private slots:
    void command_data()
    {
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("outcome");
        const auto row = [](const char *name, const char *script, const char *outcome) {
            QTest::newRow(name) << script << outcome;
        };
        row("stdout is the output", "tr a-z A-Z", "done: BODY");
        row("silence publishes nothing", "true", "done");
        row("properties are text", "printf %s \"$WEIR_PROPERTY_PrimaryKey\"", "done: $(id); x");
        row("65 is permanent", "echo no good >&2; exit 65", "dead CommandRejected: no good");
        row("others retry", "echo busy >&2; exit 3", "retry CommandFailed: sh exited with 3: busy");
        row("a crash retries", "kill -SEGV $$", "retry CommandCrashed: sh crashed.");
        row("output has a bound", "yes",
            "dead OutputTooLarge: sh wrote more than the 262,144 bytes that a message may have.");
    }

    void command()
    {
        WEIR_NOT_ON_WINDOWS("It needs sh. core/support/os_windows has its counterpart.");
        QFETCH(QString, script);
        QFETCH(QString, outcome);
        QCOMPARE(outcomeOf(shell(script.toStdString()), keyed("$(id); x", "body")),
                 outcome.toStdString());
    }

    void aCommandHasNoShellAndIsFoundBesideItsProject()
    {
        WEIR_NOT_ON_WINDOWS("It needs sh. core/support/os_windows has its counterpart.");
        const Scratch folder;
        const auto run = [&](const std::string &command) {
            return outcomeOf("handler = 'command'\ncommand = " + command,
                             Message::withBody(std::string(200'000, 'x')), folder);
        };
        QCOMPARE(run("['printf', '%s', '$HOME *']"), "done: $HOME *");
        WEIR_CONTAINS(run("['cat -n']"), "A command has no shell");
        const std::string program = folder.write("apply", "#!/bin/sh\nls\n");
        WEIR_CONTAINS(run("['./apply']"), "may not be executed");
        QFile::setPermissions(program.c_str(), QFile::ReadOwner | QFile::ExeOwner);
        QCOMPARE(run("['./apply']"), "done: apply\n");
    }

    void aTimeoutKillsTheWholeProcessGroup()
    {
        WEIR_NOT_ON_WINDOWS("It needs sh. core/support/os_windows has its counterpart.");
        const Scratch folder;
        const TestBus bus(
            consumerProject(shell("sleep 600 & echo $! >" + folder.path("pid") + "; wait")
                                + "\ntimeout_seconds = 0.5",
                            "max_deliveries = 1"));
        send(*bus, "in", withBodies({"x"}));
        QCOMPARE(textOf(bus.runUntilIdle().stages[0]), "dead 1");
        waitUntil([&] { return !isAlive(std::stoi(folder.read("pid"))); });
    }

    void aCommandDoesNotSeeTheSecretsOfOtherConsumers()
    {
        WEIR_NOT_ON_WINDOWS("It needs sh. core/support/os_windows has its counterpart.");
        qputenv("OTHER_TOKEN", "hush");
        QCOMPARE(
            outcomeOf(shell("printf %s ${OTHER_TOKEN-none}")
                          + "\n[queues.o]\n[[consumer]]\nname = 'h'\nfrom = 'o'\nhandler = "
                            "'http'\nurl = 'http://127.0.0.1:1'\nheaders.Key = '${OTHER_TOKEN}'",
                      keyed("k", "")),
            "done: none");
    }

    void aCommandGetsOnlyTheSecretsThatItNames()
    {
        WEIR_NOT_ON_WINDOWS("It needs sh. core/support/os_windows has its counterpart.");
        const Texts names{"WEIR_BUS",
                          "WEIR_PROXY",
                          "WEIR_SECRET_PROD",
                          "WEIR_TABLE_CONNECTION",
                          "AZURE_CLIENT_SECRET",
                          "AZURE_CLIENT_ID",
                          "OWN_TABLE",
                          "OWN_HOOK",
                          "ftp_proxy",
                          "ORDINARY"};
        for (const std::string &name : names)
            qputenv(name.c_str(), "user:hush@place");
        const auto seen = [](const std::string &passed) {
            return outcomeOf(
                shell("env | grep hush@ | cut -d= -f1 | sort | xargs printf '%s;' ") + '\n' + passed
                    + "\n[alerts]\nwebhook = '${OWN_HOOK}'\n[queues.o]\n[[dedupe]]\nname = "
                      "'d'\nfrom = 'o'\nto = 'in'\nstore = 'azure-table'\ntable_connection = "
                      "'${OWN_TABLE}'",
                keyed("k", ""));
        };
        const Texts outcomes{seen(""),
                             seen("pass_variables = ['AZURE_CLIENT_SECRET', 'OWN_TABLE']")};
        for (const std::string &name : names)
            qunsetenv(name.c_str());
        QCOMPARE(outcomes,
                 (Texts{"done: ORDINARY;", "done: AZURE_CLIENT_SECRET;ORDINARY;OWN_TABLE;"}));
    }

    void anExpiredTokenPausesAndMakesNoDeadLetter()
    {
        const WebServer server([](const auto &) { return WebServer::Response{401}; });
        const TestBus bus("[queues.in]\n[[consumer]]\nname = 'c'\nfrom = 'in'\n" + http(server));
        send(*bus, "in", withBodies(numbers(100)));
        QVERIFY(bus.runUntilIdle().stages[0].hasPausedItself());
        QCOMPARE(countsOf(*bus, "in").active, 100);
    }

    void httpStatus_data()
    {
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("outcome");
        for (const int status : {200, 201})
            QTest::addRow("%d completes", status) << status << "done: reply";
        for (const int status :
             {302, 401, 402, 403, 404, 405, 406, 407, 408, 410, 421, 426, 429, 451, 500, 503})
            QTest::addRow("%d retries", status) << status << "retry HttpFailed";
        for (const int status : {400, 409, 412, 413, 415, 422, 431})
            QTest::addRow("%d is a dead letter", status)
                << status << QString("dead HttpRejected: HTTP %1: reply").arg(status);
        QTest::newRow("a dropped connection retries") << 0 << "retry HttpUnreachable";
    }

    void httpStatus()
    {
        QFETCH(int, status);
        QFETCH(QString, outcome);
        const WebServer server([=](const auto &) { return WebServer::Response{status, "reply"}; });
        WEIR_CONTAINS(outcomeOf(http(server), keyed("k", "body")), outcome.toStdString());
    }

    void httpRetriesUnderOneKeyAndWaitsAsAsked()
    {
        std::vector<SteadyClock::time_point> times;
        const WebServer server([&](const auto &) -> WebServer::Response {
            times.push_back(SteadyClock::now());
            if (times.size() == 2)
                return {-1};
            return {times.size() == 1 ? 429 : 200, "reply", "Retry-After: 1"};
        });
        const TestBus bus(consumerProject(http(server) + "timeout_seconds = 2"));
        send(*bus, "in", {keyed("k\r\nX-Other: 1", "one"), keyed("k\r\nX-Other: 1", "two")});
        QCOMPARE(textOf(bus.runUntilIdle().stages[0]), "completed 2, retried 2");
        const std::vector<WebServer::Request> &seen = server.requests();
        const auto key = [&](int index) { return seen.at(index).headers.at("idempotency-key"); };
        QVERIFY(key(0) == key(1) && key(1) == key(2) && key(2) != key(3));
        QCOMPARE(seen[0].line + ' ' + seen[0].body, "POST /apply HTTP/1.1 one");
        QVERIFY(!seen[0].headers.contains("x-other"));
        QVERIFY(times[1] - times[0] >= std::chrono::seconds(1));
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), (Texts{"reply", "reply"}));
    }

    void aSecretHeaderIsSentButNeverShown()
    {
        const WebServer server([](const WebServer::Request &request) {
            return WebServer::Response{403, "not " + request.headers.at("authorization")};
        });
        const std::string settings =
            http(server) + "headers.Authorization = 'Bearer ${TEST_TOKEN}'";
        WEIR_CONTAINS(outcomeOf(settings, keyed("k", "")), "TEST_TOKEN, which a header needs");
        qputenv("TEST_TOKEN", "hush");
        QCOMPARE(outcomeOf(settings, keyed("k", "")),
                 "retry HttpFailed: HTTP 403: not Bearer [secret]");
        QCOMPARE(server.requests().at(0).headers.at("authorization"), "Bearer hush");
    }

    void aKeyInTheQueryIsNeverShown()
    {
        const WebServer server([](const WebServer::Request &request) {
            return WebServer::Response{400, request.line + " has the key 0123456789ab=="};
        });
        QCOMPARE(outcomeOf("handler = 'http'\nurl = '" + server.url()
                               + "?code=0123456789ab%3D%3D&city=K%C3%B6ln&x=a%20b'",
                           keyed("k", "")),
                 "dead HttpRejected: HTTP 400: POST /apply?[secret] HTTP/1.1 has the key [secret]");
    }

    void theCutOfAComplaintLeavesNoPartOfASecret()
    {
        qputenv("AZURE_CLIENT_SECRET", "hushhushhushhushhushhushhushhush");
        const std::string outcome =
            outcomeOf("handler = 'command'\ncommand = ['python3', '-c', '''import os\n"
                      "exit(os.environ['AZURE_CLIENT_SECRET'] + '.'.rjust(2980))''']"
                      "\npass_variables = ['AZURE_CLIENT_SECRET']",
                      keyed("k", ""));
        qunsetenv("AZURE_CLIENT_SECRET");
        WEIR_CONTAINS(outcome, "exited with 1: [secret]  ");
    }

    void aPackedResponseIsUnpacked()
    {
        const std::string packed = bodies::gzip("reply");
        const WebServer server([&](const WebServer::Request &request) {
            return WebServer::Response{std::stoi(request.body), packed, "Content-Encoding: gzip"};
        });
        QCOMPARE(outcomeOf(http(server), keyed("k", "200")), "done: reply");
        QCOMPARE(outcomeOf(http(server), keyed("k", "400")), "dead HttpRejected: HTTP 400: reply");
    }

    void aSchemaFailureNamesLevelPlaceAndRule_data()
    {
        QTest::addColumn<QString>("schema");
        QTest::addColumn<QString>("body");
        QTest::addColumn<QString>("outcome");
        // Apostrophes stand for quotes.
        const auto row = [](QString schema, QString body, const char *outcome) {
            QTest::newRow(outcome)
                << schema.replace('\'', '"') << body.replace('\'', '"') << outcome;
        };
        row("{'type':'object'}", "\xEF\xBB\xBF{}\r\n", "done");
        row("{'required':['a']}", "{}", "Level 'shape', at the whole body, rule 'required'");
        row("{'properties':{'a':{'items':{'minimum':0}}}}", "{'a':[1,-1]}",
            "at /a/1, rule 'minimum'");
        row("{'properties':{'a':{'type':'number'}}}", "{'a':'1'}", "at /a, rule 'type'");
        row("{'properties':{'pattern':{'pattern':'^x'}}}", "{'pattern':'y'}",
            "at /pattern, rule 'pattern'");
        row("{'format':'date'}", "'2026-02-30'", "rule 'format'");
        row("{'additionalProperties':false}", "{'a':1}", "rule 'additionalProperties'");
        row("{'definitions':{'n':{'enum':[1]}},'items':{'$ref':'#/definitions/n'}}", "[2]",
            "at /0, rule 'enum'");
        row("{'items':{'multipleOf':0.01}}", "[19.99,0.07,1e3,1234567.89,0.015]",
            "at /4, rule 'multipleOf': It must be a multiple of 0.01. The value is 0.015.");
        row("{'items':{'type':['integer','null']}}", "[1.0,null,1e2,1.5]",
            "at /3, rule 'type': The type must be integer or null, not number. The value is 1.5.");
        row("{'anyOf':[{'type':'string'},{'minimum':5}]}", "1", "rule 'anyOf'");
        row("{'$ref':'#'}", "1", "the '$ref' to '#' leads round in a circle");
        row("{'properties':{'a':{'$ref':'#/definitions/"
            "n'}},'definitions':{'n':{'allOf':[{'$ref':'#/definitions/n'}]}}}",
            "1", "'#/definitions/n' leads round");
        row("{'type':'array','items':{'$ref':'#'}}", "[[[]],[1]]", "at /1/0, rule 'type'");
        row("{}", "{", "rule 'json'");
        row("{'prefixItems':[]}", "[]", "'prefixItems' is newer than draft 7");
        row("{'$ref':'other.json'}", "[]", "only into the same file");
    }

    void aSchemaFailureNamesLevelPlaceAndRule()
    {
        QFETCH(QString, schema);
        QFETCH(QString, body);
        QFETCH(QString, outcome);
        WEIR_CONTAINS(schemaOutcome(schema.toStdString(), body.toStdString()),
                      outcome.toStdString());
    }

    void theManualsExampleWorks()
    {
        const TestBus bus(consumerProject("handler = 'price-order'"));
        send(*bus, "in",
             withBodies({R"({"id":"a","lines":[{"quantity":3,"cents":250}]})",
                         R"({"id":"b","lines":[]})",
                         R"({"id":"c","lines":[{"quantity":1.5,"cents":1}]})", R"({"lines":[]})"}));
        bus.runUntilIdle();
        QCOMPARE(bodiesOf(peekAll(*bus, "out")), Texts{R"({"order":"a","cents":750})"});
        const std::vector<Message> dead = peekAll(*bus, "in/$DeadLetterQueue");
        QCOMPARE(propertiesOf(dead, "DeadLetterReason"),
                 (Texts{"EmptyOrder", "DecodeFailed", "DecodeFailed"}));
        QCOMPARE(propertiesOf(dead, "DeadLetterErrorDescription"),
                 (Texts{"The order b has no lines.",
                        "/lines/0/quantity must be a whole number that fits its field.",
                        "/id is missing."}));
    }

    void settingsThatCannotWorkAreRefused()
    {
        for (const auto &[settings, problem] : std::map<std::string, std::string>{
                 {"handler = 'magic'", "line 9: 'handler' must be"},
                 {"handler = 'command'", "'command' is needed"},
                 {shell("true") + "\npass_variables = ['A=b']", "takes the names"},
                 {"handler = 'index'\npass_variables = ['A']", "'pass_variables' needs handler"},
                 {"handler = 'index'\npersistent = true", "'persistent' needs handler"},
                 {"handler = 'index'\nurl = 'x'", "'url' needs handler"},
                 {"handler = 'index'\nconcurrency = 0", "from 1 to 256"},
                 {"handler = 'http'\nurl = 'http://a:b@127.0.0.1'", "holds no password"},
                 {"handler = 'http'\nurl = 'http://127.0.0.1/?k=${K}'", "only a header"},
                 {"handler = 'validate'\nlevels = [{name = 'a', check = 'b'}]", "no check 'b'"},
                 {"handler = 'validate'\nlevels = [{name = 'a', schema = 'b'}]", "line 10"}})
            WEIR_CONTAINS(problemOf(handlerOf(settings, {})), problem);
    }
};

WEIR_REGISTER_TEST(HandlersTest)

} // namespace weir::testing

#include "handlers_test.moc"
