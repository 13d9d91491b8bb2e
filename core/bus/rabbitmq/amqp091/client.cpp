#include "core/bus/rabbitmq/amqp091/client.h"

#include "core/bus/amqp/wire.h"
#include "core/bus/dial.h"
#include "core/bus/dialect/conditions.h"
#include "core/bus/dialect/names.h"
#include "core/support/text.h"
#include "core/support/threads/thread_local.h"
#include "core/support/version.h"

#include <QtEndian>

namespace weir::amqp091 {
namespace {

constexpr std::string_view protocolHeader("AMQP\0\0\x09\x01", 8);
constexpr std::size_t frameHeaderBytes = 7;
constexpr std::size_t contentHeaderBytes = 12;
/// RabbitMQ does not split a message's properties, whatever size was agreed.
constexpr std::size_t largestFrame = 16 << 20;

template<typename T>
void append(std::string &bytes, T number)
{
    bytes.resize(bytes.size() + sizeof number);
    qToBigEndian(number, &bytes[bytes.size() - sizeof number]);
}

amqp_method_number_t methodIn(std::string_view payload)
{
    return payload.size() < 4 ? 0 : qFromBigEndian<quint32>(payload.data());
}

/// Null if they are not valid.
const void *argumentsIn(std::string_view payload, Pool &pool)
{
    void *decoded = nullptr;
    return payload.size() >= 4
                   && amqp_decode_method(methodIn(payload), pool.get(), bytesOf(payload.substr(4)),
                                         &decoded)
                          >= 0
               ? decoded
               : nullptr;
}

Error notThisProtocol()
{
    return {ErrorKind::Transient, "Its answer is not AMQP 0-9-1."};
}

Error errorOf(std::uint16_t code, amqp_bytes_t text)
{
    namespace condition = dialect::condition;
    static const std::map<std::uint16_t, const char *> conditions{
        {AMQP_CONNECTION_FORCED, condition::forced},
        {AMQP_ACCESS_REFUSED, condition::unauthorized},
        {AMQP_NOT_FOUND, condition::notFound},
        {AMQP_PRECONDITION_FAILED, "amqp:precondition-failed"},
        {AMQP_NOT_ALLOWED, condition::notAllowed},
        {AMQP_NOT_IMPLEMENTED, condition::notImplemented},
        {AMQP_INTERNAL_ERROR, internalError}};
    const auto known = conditions.find(code);
    return dialect::errorFrom(known == conditions.end() ? "" : known->second,
                              fmt::format("RabbitMQ says: {}.", oneLine(viewOf(text), 300)));
}

} // namespace

Client::Client(bus::Connection &connection)
    : m_connection(connection),
      m_chore(connection.chores().insert(connection.chores().end(), [this] { doChores(); }))
{}

Client::~Client()
{
    m_connection.chores().erase(m_chore);
}

Result<> Client::open()
{
    WEIR_ASSIGN(m_wire, bus::dial(m_connection.endpoint()));
    m_wire->listen({[this] { read(); }, [] {},
                    [this] {
                        read();
                        failWith(bus::errorOnTheWay(m_wire->problem()));
                    }});
    m_output = protocolHeader;
    return m_connection.awaitOpening([this] { return m_isOpened; });
}

void Client::close()
{
    constexpr std::chrono::seconds timeout{3};
    const auto isIdle = [this] {
        return std::ranges::none_of(
            m_channels, [](const auto &entry) { return entry.second && entry.second->isBusy(); });
    };
    if (!m_isOpened || !m_connection.waitFor(isIdle, timeout))
        return;
    for (const auto &[number, channel] : m_channels) {
        if (channel)
            channel->prepareToClose();
    }
    const amqp_connection_close_t goodbye{.reply_code = AMQP_REPLY_SUCCESS};
    send(0, AMQP_CONNECTION_CLOSE_METHOD, &goodbye);
    std::ignore = m_connection.waitFor([this] { return m_isClosed; }, timeout);
    m_isClosed = true;
}

void Client::read()
{
    m_input += m_wire->readAll();
    m_heardAt = SteadyClock::now();
    std::string_view rest(m_input.constData(), m_input.size());
    while (rest.size() > frameHeaderBytes && m_connection.isOpen()) {
        const std::size_t size = qFromBigEndian<quint32>(rest.data() + 3);
        if (size > largestFrame || rest.starts_with("AMQP"))
            return failWith(notThisProtocol());
        if (rest.size() <= frameHeaderBytes + size)
            break;
        takeFrame(rest.front(), qFromBigEndian<quint16>(rest.data() + 1),
                  rest.substr(frameHeaderBytes, size));
        rest.remove_prefix(frameHeaderBytes + size + 1);
    }
    m_input = m_input.right(qsizetype(rest.size()));
}

void Client::takeFrame(std::uint8_t type, std::uint16_t channel, std::string_view payload)
{
    if (type == AMQP_FRAME_HEARTBEAT)
        return;
    const amqp_method_number_t method = type == AMQP_FRAME_METHOD ? methodIn(payload) : 0;
    if (channel == 0) {
        Pool pool;
        const void *arguments = argumentsIn(payload, pool);
        return arguments ? handle(method, arguments) : failWith(notThisProtocol());
    }
    if (method == AMQP_CHANNEL_CLOSE_METHOD) {
        const amqp_channel_close_ok_t answer{};
        send(channel, AMQP_CHANNEL_CLOSE_OK_METHOD, &answer);
    }
    const auto entry = m_channels.find(channel);
    if (entry == m_channels.end())
        return;
    if (!entry->second) {
        if (method == AMQP_CHANNEL_CLOSE_OK_METHOD)
            m_channels.erase(entry);
    } else if (method == 0) {
        entry->second->takeContent(type, payload);
    } else if (amqp_method_has_content(method)) {
        entry->second->m_method = payload;
    } else {
        entry->second->takeMethod(payload, {});
    }
}

void Client::handle(amqp_method_number_t method, const void *arguments)
{
    if (method == AMQP_CONNECTION_START_METHOD) {
        logIn(*static_cast<const amqp_connection_start_t *>(arguments));
    } else if (method == AMQP_CONNECTION_TUNE_METHOD) {
        const auto &offer = *static_cast<const amqp_connection_tune_t *>(arguments);
        if (offer.frame_max >= AMQP_FRAME_MIN_SIZE)
            m_frameBytes = std::min<std::size_t>(offer.frame_max, m_frameBytes);
        // Each side gives up after two of these.
        const auto heartbeat =
            std::chrono::ceil<std::chrono::seconds>(m_connection.options().idleTimeout / 2);
        const amqp_connection_tune_ok_t terms{offer.channel_max, std::uint32_t(m_frameBytes),
                                              std::uint16_t(heartbeat.count())};
        send(0, AMQP_CONNECTION_TUNE_OK_METHOD, &terms);
        const std::string &host = m_connection.endpoint().virtualHost;
        const amqp_connection_open_t opening{
            .virtual_host = bytesOf(host.empty() ? "/" : std::string_view(host))};
        send(0, AMQP_CONNECTION_OPEN_METHOD, &opening);
    } else if (method == AMQP_CONNECTION_OPEN_OK_METHOD) {
        m_isOpened = true;
    } else if (method == AMQP_CONNECTION_CLOSE_OK_METHOD) {
        m_isClosed = true;
    } else if (method == AMQP_CONNECTION_CLOSE_METHOD) {
        const auto &reason = *static_cast<const amqp_connection_close_t *>(arguments);
        failWith(errorOf(reason.reply_code, reason.reply_text));
    }
}

void Client::logIn(const amqp_connection_start_t &start)
{
    const Properties server = entriesOf(start.server_properties);
    m_connection.noteProduct(valueIn(server, "product").toText(),
                             valueIn(server, "version").toText());
    Properties understood;
    for (const char *each : {"authentication_failure_close", "basic.nack", "consumer_cancel_notify",
                             "publisher_confirms"})
        understood.push_back({each, Value::boolean(true)});
    const bus::Endpoint &endpoint = m_connection.endpoint();
    const std::string login = '\0' + endpoint.keyName + '\0' + endpoint.key;
    Pool pool;
    const amqp_connection_start_ok_t answer{
        .client_properties = tableOf({{"product", Value::text("Weir")},
                                      {"version", Value::text(version())},
                                      {"capabilities", mapOf(understood, Value::text)}},
                                     pool),
        .mechanism = bytesOf(endpoint.keyName.empty() ? "ANONYMOUS" : "PLAIN"),
        .response = bytesOf(login),
        .locale = bytesOf("en_US")};
    send(0, AMQP_CONNECTION_START_OK_METHOD, &answer);
}

void Client::doChores()
{
    if (const Result<> state = m_connection.health(); !state)
        return failWith(state.error());
    if (!m_wire || m_isClosed)
        return;
    const auto time = SteadyClock::now();
    const Milliseconds idleTimeout = m_connection.options().idleTimeout;
    if (time - m_heardAt > idleTimeout)
        return failWith({ErrorKind::Transient, "The line to the bus went silent.",
                         dialect::condition::timeout});
    for (const auto &[number, channel] : m_channels) {
        if (channel && channel->health())
            channel->doChores();
    }
    if (m_isOpened && m_output.empty() && time - m_spokeAt > idleTimeout / 4)
        sendFrame(AMQP_FRAME_HEARTBEAT, 0, {});
    if (!m_output.empty() && m_wire->isWritable()) {
        m_wire->write(m_output);
        m_output.clear();
        m_spokeAt = time;
    }
    m_wire->flush();
}

void Client::failWith(const Error &error)
{
    if (m_isClosed)
        return;
    m_connection.failWith(error);
    for (const auto &[number, channel] : m_channels) {
        if (channel)
            channel->failWith(m_connection.health().error());
    }
}

void Client::send(std::uint16_t channel, amqp_method_number_t method, const void *arguments)
{
    struct Room
    {
        std::string bytes = std::string(AMQP_DEFAULT_FRAME_SIZE, '\0');
    };
    std::string &room = ofThisThread<Room>().bytes;
    qToBigEndian<quint32>(method, room.data());
    const int size =
        amqp_encode_method(method, const_cast<void *>(arguments), {room.size() - 4, &room[4]});
    if (size < 0)
        return failWith(
            {ErrorKind::Refused, "A name is longer than the 255 bytes that RabbitMQ allows."});
    sendFrame(AMQP_FRAME_METHOD, channel, {room.data(), std::size_t(4 + size)});
}

void Client::send(std::uint16_t channel, const Content &content)
{
    std::string header;
    append<quint32>(header, AMQP_BASIC_CLASS << 16);
    append<quint64>(header, content.body.size());
    sendFrame(AMQP_FRAME_HEADER, channel, header + content.properties);
    const std::size_t step = m_frameBytes - frameHeaderBytes - 1;
    for (std::size_t at = 0; at < content.body.size(); at += step)
        sendFrame(AMQP_FRAME_BODY, channel, std::string_view(content.body).substr(at, step));
}

void Client::sendFrame(std::uint8_t type, std::uint16_t channel, std::string_view payload)
{
    m_output += char(type);
    append<quint16>(m_output, channel);
    append<quint32>(m_output, payload.size());
    m_output.append(payload) += char(AMQP_FRAME_END);
}

Channel::Channel(Client &client) : m_client(client)
{
    while (client.m_channels.contains(m_number))
        ++m_number;
    client.m_channels[m_number] = this;
    const amqp_channel_open_t opening{};
    ask(AMQP_CHANNEL_OPEN_METHOD, &opening);
}

Channel::~Channel()
{
    const amqp_channel_close_t goodbye{.reply_code = AMQP_REPLY_SUCCESS};
    send(AMQP_CHANNEL_CLOSE_METHOD, &goodbye);
    if (m_failure)
        m_client.m_channels.erase(m_number);
    else
        m_client.m_channels[m_number] = nullptr;
}

Future<Channel::Counts> Channel::ask(amqp_method_number_t method, const void *arguments)
{
    send(method, arguments);
    return m_failure ? Future<Counts>::of(Failure(*m_failure))
                     : m_answers[method + 1].emplace_back();
}

Result<Channel::Counts> Channel::call(amqp_method_number_t method, const void *arguments)
{
    return connection().await(ask(method, arguments));
}

Result<Channel::Counts> Channel::countsOf(std::string_view queue)
{
    const amqp_queue_declare_t question{.queue = bytesOf(queue), .passive = 1};
    return call(AMQP_QUEUE_DECLARE_METHOD, &question);
}

void Channel::send(amqp_method_number_t method, const void *arguments)
{
    if (!m_failure)
        m_client.send(m_number, method, arguments);
}

void Channel::send(const Content &content)
{
    if (!m_failure)
        m_client.send(m_number, content);
}

std::size_t Channel::unsentBytes() const
{
    return m_client.m_output.size() + m_client.m_wire->unsentBytes();
}

void Channel::failWith(const Error &error)
{
    if (m_failure)
        return;
    m_failure = error;
    for (const auto &[method, answers] : std::exchange(m_answers, {})) {
        for (const Future<Counts> &answer : answers)
            answer.resolve(Failure(error));
    }
    abort(error);
}

void Channel::takeMethod(std::string_view frame, Content &&content)
{
    Pool pool;
    const amqp_method_number_t method = methodIn(frame);
    const void *arguments = argumentsIn(frame, pool);
    if (!arguments)
        return m_client.failWith(notThisProtocol());
    if (method == AMQP_CHANNEL_CLOSE_METHOD) {
        const auto &reason = *static_cast<const amqp_channel_close_t *>(arguments);
        return failWith(errorOf(reason.reply_code, reason.reply_text));
    }
    const auto waiting = m_answers.find(method);
    if (waiting == m_answers.end() || waiting->second.empty())
        return handle(method, arguments, std::move(content));
    Counts counts;
    if (method == AMQP_QUEUE_DECLARE_OK_METHOD) {
        const auto &queue = *static_cast<const amqp_queue_declare_ok_t *>(arguments);
        counts = {queue.message_count, queue.consumer_count};
    }
    waiting->second.front().resolve(counts);
    waiting->second.pop_front();
}

void Channel::takeContent(std::uint8_t type, std::string_view payload)
{
    if (type == AMQP_FRAME_BODY) {
        m_content.body += payload;
    } else if (payload.size() >= contentHeaderBytes) {
        m_bodyBytes = qFromBigEndian<quint64>(payload.data() + 4);
        m_content.properties = payload.substr(contentHeaderBytes);
    }
    if (m_content.body.size() >= m_bodyBytes)
        takeMethod(std::exchange(m_method, {}), std::exchange(m_content, {}));
}

} // namespace weir::amqp091
