#include "core/bus/route.h"

#include "core/bus/amqp/transaction_command.h"
#include "core/bus/dialect/conditions.h"
#include "core/bus/queue_queries.h"

namespace weir::bus {
namespace {

using Command = amqp::TransactionCommand;

bool isRefusal(const Error &error, const Connection &connection)
{
    const ErrorKind kind =
        connection.transport().meaningOf(error, Transport::Occasion::CoordinatorRefused);
    return connection.isOpen() && kind != ErrorKind::Cancelled && kind != ErrorKind::Transient;
}

} // namespace

bool isAboutTheMessage(const Error &refusal)
{
    return (refusal.kind == ErrorKind::Refused || refusal.kind == ErrorKind::TooLarge)
           && !dialect::awaitsOperator(refusal);
}

Route::Route(std::unique_ptr<Connection> connection) : m_connection(std::move(connection)) {}

// The order of attaching is what asks Service Bus for transactions across entities: the
// coordinator first, then the receiver, then the senders.
Result<std::unique_ptr<Route>> Route::open(std::unique_ptr<Connection> connection, const Ends &ends)
{
    std::unique_ptr<Route> route(new Route(std::move(connection)));
    WEIR_TRY(route->connection().authorize(ends.from));
    route->m_wantsTransactions = ends.wantsTransactions;
    if (ends.wantsTransactions && ends.mayUseTransactions
        && route->connection().capabilities().transactions)
        WEIR_TRY(route->openCoordinator());
    if (ends.needsSoleUse)
        WEIR_TRY(awaitSoleUse(route->connection(), ends.from));
    WEIR_ASSIGN(route->m_receiver, Receiver::open(route->connection(), ends.from,
                                                  ends.usesSessions ? Receiver::Mode::Sessions
                                                  : ends.picks      ? Receiver::Mode::Picking
                                                                    : Receiver::Mode::Plain));
    if (ends.needsSoleUse)
        WEIR_TRY(checkSoleUse(*route->m_receiver));
    if (!ends.to.empty()) {
        WEIR_ASSIGN(route->m_sender,
                    Sender::open(route->connection(), ends.to).map_error([](Error error) {
                        if (error.kind == ErrorKind::NotFound)
                            error.condition = destinationDown;
                        return error;
                    }));
        if (ends.toIsPartitioned)
            route->m_sender->givePartitionKeys();
    }
    return route;
}

Result<> Route::openCoordinator()
{
    Result<std::unique_ptr<SendingLink>> coordinator = SendingLink::openCoordinator(*m_connection);
    if (coordinator)
        m_coordinator = std::move(*coordinator);
    else if (!isRefusal(coordinator.error(), *m_connection))
        return Failure(coordinator.error());
    return {};
}

Result<Sender *> Route::senderTo(const std::string &entity)
{
    if (m_sender && entity == m_sender->address())
        return m_sender.get();
    const auto known = m_otherSenders.find(entity);
    if (known != m_otherSenders.end() && known->second->health())
        return known->second.get();
    WEIR_ASSIGN(auto sender, Sender::open(*m_connection, entity));
    m_replacedSenders += known == m_otherSenders.end() ? 0 : 1;
    return (m_otherSenders[entity] = std::move(sender)).get();
}

std::size_t Route::lostSenders() const
{
    return m_replacedSenders + std::ranges::count_if(m_otherSenders, [](const auto &entry) {
               return !entry.second->health();
           });
}

Result<> Route::health() const
{
    if (const std::optional<Error> &setback = m_connection->setback())
        return Failure(Error{ErrorKind::Transient, setback->message, setback->condition});
    WEIR_TRY(m_receiver ? m_receiver->health() : m_connection->health());
    if (m_sender)
        WEIR_TRY(m_sender->health());
    return m_coordinator ? m_coordinator->health() : Result<>();
}

void Route::markOutput(Outgoing &output) const
{
    if (mayDivert())
        output.message.setAnnotation(destinationAnnotation, Value::text(output.entity));
}

Answer Route::declare()
{
    if (!m_coordinator)
        return Answer::of("");
    return m_declared.emplace_back(m_coordinator->sendEncoded(Command{}.encode()));
}

Answer Route::discharge(const std::string &transaction, bool commits)
{
    if (!m_coordinator)
        return Answer::of("");
    std::erase_if(m_declared, [&](const Answer &declared) {
        return declared.ready() && declared.result().value_or("") == transaction;
    });
    return m_coordinator->sendEncoded(
        Command{commits ? Command::Kind::Commit : Command::Kind::RollBack, transaction}.encode());
}

void Route::close()
{
    // Whatever fails here, the bus does by itself once the locks run out.
    for (const Answer &declared : std::exchange(m_declared, {})) {
        if (const Result<std::string> id = m_connection->await(declared))
            std::ignore = m_connection->await(rollBack(*id));
    }
    if (m_receiver)
        std::ignore = m_receiver->releaseAll();
    m_connection->close();
}

} // namespace weir::bus
