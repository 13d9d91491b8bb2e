#include "core/engine/team/channel.h"

#include "core/bus/log_reader.h"
#include "core/bus/sender.h"
#include "core/project/workspace/workspace.h"
#include "core/support/digest.h"
#include "core/support/json/decode.h"
#include "core/support/json/encode.h"
#include "core/support/text.h"

namespace weir::team {
namespace {

/// It rises only when a reader of the last release would misunderstand. New members and new kinds
/// need no new version, as readers pass over what they do not know.
constexpr int noteVersion = 1;
constexpr std::size_t mostRemembered = 100'000;
/// Between two machines' clocks.
constexpr std::chrono::minutes mostSkew{1};

struct Envelope
{
    int version = noteVersion;
    std::string id;
    std::string kind;
    std::int64_t sentMs = 0;

    template<typename Fields>
    void read(Fields &field)
    {
        field("version", version);
        field("id", id);
        field("kind", kind);
        field("sent_ms", sentMs);
    }
};

std::optional<Note> noteIn(const Message &message)
{
    constexpr std::size_t longestName = 64;
    if (message.size() - message.envelopeSize() > Channel::maxNoteBytes + longestName)
        return std::nullopt;
    const json::Node whole = json::parse(message.body().bytes).value_or(json::Node());
    const Result<Envelope> envelope = json::decode<Envelope>(whole);
    if (!envelope || envelope->version != noteVersion || envelope->id.size() > longestName
        || envelope->sentMs < 0)
        return std::nullopt;
    return Note{envelope->id, envelope->kind, fromUnixMs(envelope->sentMs), whole["body"]};
}

} // namespace

Channel::Channel(const workspace::Workspace &workspace, std::stop_token stop)
    : m_workspace(workspace), m_stop(std::move(stop))
{}

Channel::~Channel()
{
    disconnect();
}

void Channel::disconnect()
{
    for (auto &[path, log] : m_logs) {
        log.sender.reset();
        log.reader.reset();
    }
    if (const auto connection = std::exchange(m_connection, {}))
        connection->close();
}

Result<> Channel::attempt(const std::function<Result<>(bus::Connection &)> &work)
{
    if (m_connection && !m_connection->waitFor([] { return false; }, {}))
        disconnect();
    if (!m_connection) {
        WEIR_ASSIGN(m_connection, m_workspace.connect(m_stop));
    }
    const bus::Capabilities &can = m_connection->capabilities();
    Result<> outcome =
        can.logs ? work(*m_connection)
                 : fail(ErrorKind::Refused,
                        "{} cannot carry what engines and desks tell one another.", can.name);
    if (outcome)
        return {};
    disconnect();
    if (outcome.error().kind == ErrorKind::NotFound)
        outcome.error().message =
            "This bus lacks the entities through which engines and desks reach "
            "one another. 'weirctl topology apply --team-only' creates them.";
    return outcome;
}

Result<std::string> Channel::post(const dialect::TeamLog &log, std::string_view kind,
                                  const json::Node &body)
{
    WEIR_TRY(m_workspace.checkWritable());
    const Envelope envelope{
        .id = toHex(randomBytes(12)), .kind = std::string(kind), .sentMs = toUnixMs(now())};
    const std::string text = json::compact(json::encode(envelope).add("body", body));
    if (text.size() > maxNoteBytes)
        return fail(ErrorKind::TooLarge,
                    "It is larger than the {} KiB that can pass between an engine and a desk.",
                    maxNoteBytes >> 10);
    Message message = Message::withBody(text);
    message.setField(Message::Field::MessageId, Value::text(envelope.id));
    message.setField(Message::Field::ContentType, Value::symbol("application/json"));
    WEIR_TRY(attempt([&](bus::Connection &connection) -> Result<> {
        std::unique_ptr<bus::Sender> &sender = m_logs[log.path].sender;
        if (!sender) {
            WEIR_ASSIGN(sender, bus::Sender::open(connection, log.path));
        }
        return connection.await(sender->send(message)).map([](const std::string &) {});
    }));
    return envelope.id;
}

Result<std::vector<Note>> Channel::read(const dialect::TeamLog &log, Milliseconds lookBack)
{
    Log &state = m_logs[log.path];
    const Timestamp start = now();
    const Timestamp oldest = start - log.retention - mostSkew;
    state.from = state.from.value_or(start - std::min<Milliseconds>(lookBack, log.retention));
    std::vector<Message> messages;
    WEIR_TRY(attempt([&](bus::Connection &connection) -> Result<> {
        if (!state.reader) {
            WEIR_ASSIGN(state.reader,
                        connection.transport().openLog(
                            connection, log, std::max(*state.from, start - log.retention)));
        }
        WEIR_ASSIGN(messages, state.reader->read());
        return {};
    }));
    state.from = std::max(*state.from, start - mostSkew);
    std::erase_if(state.seen, [oldest](const auto &entry) { return entry.second < oldest; });

    if (state.seen.size() > mostRemembered) // A flood. Whatever comes twice does no harm.
        state.seen.clear();

    std::vector<Note> notes;
    for (const Message &message : messages) {
        std::optional<Note> note = noteIn(message);
        if (!note || note->sent < oldest || note->sent > now() + mostSkew)
            ++m_ignored;
        else if (state.seen.emplace(note->id, note->sent).second)
            notes.push_back(std::move(*note));
    }
    return notes;
}

Result<> Channel::trim(const dialect::TeamLog &log)
{
    return attempt([&log](bus::Connection &connection) {
        return connection.transport().trimLog(connection, log);
    });
}

bool Channel::wait(Milliseconds duration, const std::function<bool()> &isOver)
{
    const auto end = SteadyClock::now() + duration;
    const auto ends = [&] { return m_stop.stop_requested() || (isOver && isOver()); };
    if (m_connection && !m_connection->waitFor(ends, duration))
        disconnect();
    // What `isOver` asks about belongs to other threads, and a connection would look as often.
    while (!ends() && SteadyClock::now() < end)
        sleepFor(std::min(isOver ? Milliseconds(100) : duration,
                          std::chrono::ceil<Milliseconds>(end - SteadyClock::now())),
                 m_stop);
    return !m_stop.stop_requested();
}

bool isUnavailable(const Error &error)
{
    return error.kind == ErrorKind::NotFound || error.kind == ErrorKind::Refused
           || error.kind == ErrorKind::Denied;
}

} // namespace weir::team
