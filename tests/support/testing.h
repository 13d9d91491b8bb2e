#pragma once

#include "core/support/result.h"
#include "core/support/time.h"

#include <QtTest/qtest.h>

#include <experimental/source_location>

namespace weir::testing {

using Caller = std::experimental::source_location; // clang-tidy 14 cannot read the standard one.
using Factory = std::function<std::unique_ptr<QObject>()>;
bool registerTest(const char *file, Factory factory);
/// Runs the test that the first argument names, and gives the rest to QtTest.
int runNamedTest(int argc, char **argv);

/// Ends the run: a test cannot go on without what it asked for.
[[noreturn]] void giveUp(const std::string &why, const Caller &where = Caller::current());

template<typename T>
T must(Result<T> result, const Caller &where = Caller::current())
{
    if (!result)
        giveUp(result.error().message, where);
    if constexpr (!std::is_void_v<T>)
        return std::move(*result);
}

/// Runs the event loop until the condition holds. The limit only keeps a broken test from hanging.
void waitUntil(const std::function<bool()> &condition, const Caller &where = Caller::current());

/// Skips the time in steps. Between two, each connection does what has come due: it looks ten times
/// a second.
void passTime(Milliseconds duration, Milliseconds step);

template<typename T>
std::string problemOf(const Result<T> &result)
{
    return result ? "(no error)" : result.error().message;
}

template<typename T>
bool failsWith(const Result<T> &result, ErrorKind kind)
{
    return !result && result.error().kind == kind;
}

} // namespace weir::testing

template<>
inline char *QTest::toString(const std::string &text)
{
    return QTest::toString(QByteArray::fromStdString(text));
}

template<>
inline char *QTest::toString(const std::vector<std::string> &texts)
{
    QByteArrayList parts;
    for (const std::string &text : texts)
        parts << QByteArray::fromStdString(text);
    return QTest::toString(parts.join(" | "));
}

#define WEIR_REGISTER_TEST(Class)                                                                  \
    static const bool registered##Class =                                                          \
        weir::testing::registerTest(__FILE__, [] { return std::make_unique<Class>(); });

#define WEIR_CONTAINS(text, part)                                                                  \
    do {                                                                                           \
        const std::string weirText{std::string_view(text)}; /* It may be part of a temporary. */   \
        QVERIFY2(weirText.find(part) != std::string::npos, weirText.c_str());                      \
    } while (false)
