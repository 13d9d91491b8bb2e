#pragma once

#include "core/bus/connection.h"
#include "core/bus/rabbitmq/amqp091/content.h"
#include "core/bus/rabbitmq/amqp091/field_values.h"

#include <QByteArray>
#include <amqp_framing.h>

#include <deque>

namespace weir::amqp {
class Wire;
}

namespace weir::amqp091 {

class Channel;

/// A socket that speaks AMQP 0-9-1, beside a connection's own or in its place. The connection
/// waits for it, and fails with it. Channels must be destroyed before their client.
class Client
{
public:
    explicit Client(bus::Connection &connection);
    /// Drops the socket, as a crash would.
    ~Client();

    Result<> open();
    /// Lets the channels finish. The broker's answer proves that all we sent before has landed.
    void close();

private:
    friend class Channel;

    void read();
    void takeFrame(std::uint8_t type, std::uint16_t channel, std::string_view payload);
    void handle(amqp_method_number_t method, const void *arguments);
    void logIn(const amqp_connection_start_t &start);
    void doChores();
    void failWith(const Error &error);

    void send(std::uint16_t channel, amqp_method_number_t method, const void *arguments);
    void send(std::uint16_t channel, const Content &content);
    void sendFrame(std::uint8_t type, std::uint16_t channel, std::string_view payload);

    bus::Connection &m_connection;
    std::list<std::function<void()>>::iterator m_chore;
    std::unique_ptr<amqp::Wire> m_wire;
    QByteArray m_input;
    std::string m_output;
    std::map<std::uint16_t, Channel *> m_channels; ///< Null while one is closing.
    std::size_t m_frameBytes = AMQP_DEFAULT_FRAME_SIZE;
    SteadyClock::time_point m_heardAt = SteadyClock::now();
    SteadyClock::time_point m_spokeAt = SteadyClock::now();
    bool m_isOpened = false;
    bool m_isClosed = false;
};

/// An error of the broker's ends the channel on which it arose.
class Channel
{
public:
    /// Of a queue, in the answer to a declare.
    struct Counts
    {
        std::int64_t ready = 0;
        std::int64_t consumers = 0;
    };

    explicit Channel(Client &client);
    Channel(const Channel &) = delete;
    Channel &operator=(const Channel &) = delete;
    virtual ~Channel();

    Result<> health() const { return m_failure ? Failure(*m_failure) : Result<>(); }
    /// For a method that has an answer.
    Future<Counts> ask(amqp_method_number_t method, const void *arguments);
    /// The same, and it waits.
    Result<Counts> call(amqp_method_number_t method, const void *arguments);
    Result<Counts> countsOf(std::string_view queue);

protected:
    bus::Connection &connection() const { return m_client.m_connection; }
    void send(amqp_method_number_t method, const void *arguments);
    void send(const Content &content);
    std::size_t unsentBytes() const;
    void failWith(const Error &error);

    /// A method that answers nothing. `content` is empty unless it brings some.
    virtual void handle(amqp_method_number_t, const void * /*arguments*/, Content && /*content*/) {}
    /// No answer that is outstanding will come.
    virtual void abort(const Error &) {}
    /// Before each write.
    virtual void doChores() {}
    /// An orderly close waits while it is.
    virtual bool isBusy() const { return false; }
    /// It may wait, for a few seconds.
    virtual void prepareToClose() {}

private:
    friend class Client;

    void takeMethod(std::string_view frame, Content &&content);
    void takeContent(std::uint8_t type, std::string_view payload);

    Client &m_client;
    std::uint16_t m_number = 1;
    std::optional<Error> m_failure;
    /// By their method, as RabbitMQ keeps the order only among those of a kind.
    std::map<amqp_method_number_t, std::deque<Future<Counts>>> m_answers;
    // What has come so far of a method with content.
    std::string m_method;
    Content m_content;
    std::size_t m_bodyBytes = 0;
};

/// The condition when RabbitMQ ends a connection over a message that it cannot convert.
constexpr const char *internalError = "amqp:internal-error";

} // namespace weir::amqp091
