#pragma once

#include "core/bus/dialect/team_logs.h"
#include "core/support/json/node.h"
#include "core/support/time.h"

#include <map>
#include <memory>
#include <optional>

namespace weir::bus {
class Connection;
class LogReader;
class Sender;
} // namespace weir::bus

namespace weir::workspace {
class Workspace;
}

/// How engines and desks reach one another over the bus. docs/team.md has the formats and the
/// costs.
namespace weir::team {

/// One message of a log. Whoever may send there can have written it, so its body is untrusted.
struct Note
{
    std::string id;
    std::string kind;
    Timestamp sent;
    json::Node body;
};

/// Reads and writes a team's logs. It connects when it must, and again after a failure. Owned by
/// one worker thread, and each call blocks.
///
/// A call fails with NotFound if `topology apply` has not made the logs, with Refused on a bus
/// that cannot have them, and with Denied without the right.
class Channel
{
public:
    static constexpr std::size_t maxNoteBytes = 192 << 10;

    Channel(const workspace::Workspace &workspace, std::stop_token stop);
    ~Channel();

    /// Gives the note's id. Fails with TooLarge beyond the limit.
    Result<std::string> post(const dialect::TeamLog &log, std::string_view kind,
                             const json::Node &body);
    /// Each note once, the oldest first. The first call reaches back so far, or as far as the log.
    Result<std::vector<Note>> read(const dialect::TeamLog &log,
                                   Milliseconds lookBack = Milliseconds::max());
    /// Needs the right to receive.
    Result<> trim(const dialect::TeamLog &log);
    /// Keeps the connection alive meanwhile. It ends early, with false, at a stop.
    bool wait(Milliseconds duration, const std::function<bool()> &isOver = {});

    const std::stop_token &stop() const { return m_stop; }
    /// Notes that were malformed, too large, of a later version or out of date.
    std::int64_t ignored() const { return m_ignored; }
    /// For a note whose body makes no sense.
    void countIgnored() { ++m_ignored; }

private:
    struct Log
    {
        std::unique_ptr<bus::Sender> sender;
        std::unique_ptr<bus::LogReader> reader;
        std::optional<Timestamp> from;         ///< Where a new reader begins.
        std::map<std::string, Timestamp> seen; ///< Ids, until their notes are out of date.
    };

    /// A failure drops the connection.
    Result<> attempt(const std::function<Result<>(bus::Connection &)> &work);
    void disconnect();

    const workspace::Workspace &m_workspace;
    std::stop_token m_stop;
    std::unique_ptr<bus::Connection> m_connection;
    std::map<std::string, Log> m_logs;
    std::int64_t m_ignored = 0;
};

/// The bus has no channel, or none for this user. That is no fault, and asking again soon is no
/// use.
bool isUnavailable(const Error &error);

} // namespace weir::team
