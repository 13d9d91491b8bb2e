#include "tests/support/testing.h"

#include <QCoreApplication>
#include <QThread>

#include <map>

namespace weir::testing {
namespace {

std::map<std::string, Factory> &tests()
{
    static std::map<std::string, Factory> all;
    return all;
}

} // namespace

bool registerTest(const char *file, Factory factory)
{
    const QString name = QString(file).section("tests/", -1).remove("_test.cpp");
    return tests().emplace(name.toStdString(), std::move(factory)).second;
}

int runNamedTest(int argc, char **argv)
{
    // A developer's own bus and keychain must never be what a test talks to.
    for (const char *name : {"WEIR_BUS", "WEIR_CONFIG", "WEIR_DATA", "WEIR_PROXY", "WEIR_CA_FILE",
                             "WEIR_TABLE_CONNECTION"})
        qunsetenv(name);
    qputenv("DBUS_SESSION_BUS_ADDRESS", "disabled:");
    const auto test = tests().find(argc > 1 ? argv[1] : "");
    if (test != tests().end())
        return QTest::qExec(test->second().get(), argc - 1, argv + 1);
    fmt::print(stderr, "Name one of these tests, and after it any of QtTest's arguments:\n");
    for (const auto &entry : tests())
        fmt::print(stderr, "  {}\n", entry.first);
    return 2;
}

void giveUp(const std::string &why, const Caller &where)
{
    fmt::print(stderr, "FAIL at {}:{}: {}\n", where.file_name(), where.line(), why);
    throw std::runtime_error(why); // Unwinding stops the servers and child processes.
}

void waitUntil(const std::function<bool()> &condition, const Caller &where)
{
    static const std::chrono::seconds timeout(
        qEnvironmentVariable("WEIR_TEST_TIMEOUT", "90").toInt());
    for (const QDeadlineTimer deadline(timeout); !condition(); QThread::msleep(2)) {
        if (deadline.hasExpired())
            giveUp("waited in vain", where);
        QCoreApplication::processEvents();
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
}

void passTime(Milliseconds duration, Milliseconds step)
{
    for (; duration.count() > 0; duration -= step) {
        skipTime(std::min(step, duration));
        QThread::msleep(120);
    }
}

} // namespace weir::testing
