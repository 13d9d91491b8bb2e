#include "core/bus/dialect/names.h"
#include "core/bus/route.h"
#include "core/operations/doctor/doctor.h"
#include "core/project/workspace/looking.h"
#include "core/project/workspace/workspace.h"
#include "core/support/digest.h"
#include "core/support/text.h"

namespace weir::doctor {
namespace {

using dialect::EntityKind;
using Observation = Result<std::string>;
namespace settlement = bus::settlement;

/// One question, with entities of its own. A refusal is an answer.
class Experiment
{
public:
    Experiment(const workspace::Workspace &workspace, bus::Catalog &catalog, std::stop_token stop)
        : m_workspace(workspace), m_catalog(catalog), m_stop(std::move(stop))
    {}

    /// Gives the entities that it could not delete.
    std::vector<std::string> cleanUp()
    {
        if (m_route)
            m_route->close();
        std::erase_if(m_created, [this](const std::string &path) {
            const Result<> removed = m_catalog.remove(path);
            return removed || removed.error().kind == ErrorKind::NotFound;
        });
        return m_created;
    }

    Observation acrossEntities()
    {
        WEIR_ASSIGN(const bus::Received input, receiveOne(true));
        return commit(input, m_route->senderTo(m_other));
    }

    Observation sendVia()
    {
        WEIR_ASSIGN(const bus::Received input, receiveOne(false));
        bus::Connection &connection = m_route->connection();
        WEIR_ASSIGN(const auto sender, bus::SendingLink::openVia(connection, m_queue, m_other));
        WEIR_TRY(m_route->openCoordinator());
        return commit(input, sender.get());
    }

    Observation fromDeadLetters()
    {
        WEIR_ASSIGN(const bus::Received letter, receiveDeadLetter(true));
        return commit(letter, m_route->senderTo(m_queue));
    }

    Observation overfullTransaction()
    {
        WEIR_TRY(receiveOne(true));
        WEIR_ASSIGN(const std::string id, declare());
        WEIR_ASSIGN(bus::Sender * sender, m_route->senderTo(m_other));
        for (std::size_t i = 0; i <= dialect::limit::messagesPerTransaction; ++i) {
            WEIR_TRY(m_route->connection().awaitBudget());
            WEIR_TRY(await(sender->send(sample(), id)));
        }
        return await(m_route->commit(id)).map([](auto &&) { return "It is accepted."; });
    }

    Observation foreignPeek()
    {
        WEIR_TRY(receiveOne(true));
        WEIR_ASSIGN(const auto management, m_route->connection().openManagement(m_other));
        return management->peek(0, 1).map([](auto &&) { return "It works."; });
    }

    Observation deadLetterNumber()
    {
        WEIR_ASSIGN(const bus::Received letter, receiveDeadLetter(false));
        return letter.position() == m_firstPosition
                   ? "It keeps its sequence number and enqueued time."
                   : "It gets a new position.";
    }

    Observation deadLetterCount()
    {
        WEIR_ASSIGN(const bus::Received letter, receiveDeadLetter(false));
        WEIR_TRY(await(m_route->receiver().settle(letter.lock, settlement::abandon())));
        WEIR_ASSIGN(const bus::Received again, next());
        return again.attempt() > letter.attempt() ? "An abandon raises it."
                                                  : "An abandon leaves it as it is.";
    }

    Observation deferredDeadLetter()
    {
        WEIR_ASSIGN(const bus::Received letter, receiveDeadLetter(false));
        WEIR_TRY(await(m_route->receiver().settle(letter.lock, settlement::defer())));
        WEIR_ASSIGN(const auto fetched,
                    m_route->receiver().management().receiveDeferred(letter.position().sequence));
        return fetched ? "It can be deferred, and fetched by its number."
                       : "It can be deferred, but not fetched again.";
    }

    Observation lockAfterDetach()
    {
        WEIR_TRY(receiveOne(false));
        WEIR_ASSIGN(const auto connection, m_workspace.connect(m_stop));
        WEIR_TRY(await(m_route->receiver().settle(m_lock, settlement::release())));
        WEIR_TRY(bus::Receiver::open(*connection, m_queue).and_then([](const auto &receiver) {
            return receiver->fetchAtHand(1);
        }));
        connection->close();
        m_route->receiver().prefetch(1);
        WEIR_ASSIGN(const bool isBack, m_route->connection().waitFor(
                                           [this] { return m_route->receiver().available() > 0; },
                                           std::chrono::seconds(1)));
        return isBack ? "The message comes back at once." : "The message stays locked.";
    }

    Observation sessions()
    {
        WEIR_TRY(receiveInSession());
        WEIR_TRY(await(m_route->receiver().settle(m_lock, settlement::abandon())));
        WEIR_TRY(next());
        return "It is granted, and an abandoned message comes back in it.";
    }

    Observation sessionInTransaction()
    {
        WEIR_ASSIGN(const bus::Received input, receiveInSession());
        WEIR_TRY(create({.path = m_other}));
        return commit(input, m_route->senderTo(m_other));
    }

    Observation listedNames()
    {
        WEIR_TRY(create({.path = m_queue}));
        WEIR_ASSIGN(const auto entities, m_catalog.entities());
        const bool keepsCase =
            std::ranges::count(entities, m_queue,
                               [](const auto &entity) { return entity.settings.path; })
            > 0;
        return keepsCase ? "They keep their letter case." : "They are listed in lower case.";
    }

    Observation unmatched() { return offer("kind = 'other'", "It is accepted, and vanishes."); }
    Observation textAgainstBoolean() { return offer("kind = true", "It is a quiet miss."); }
    Observation letterCase() { return offer("kind = 'PROBE'", "Letter case counts."); }

private:
    static Message sample()
    {
        Message message = Message::withBody("probe");
        message.setProperty("kind", Value::text("probe"));
        message.setField(Message::Field::GroupId, Value::text("probe"));
        return message;
    }

    Result<std::string> await(const bus::Answer &answer) const
    {
        return m_route->connection().await(answer);
    }

    Result<> create(const dialect::EntitySettings &entity)
    {
        if (entity.kind != EntityKind::Subscription) // Before, in case the answer is lost.
            m_created.push_back(entity.path);
        return m_catalog.create(entity).map_error([](const Error &error) {
            return Error{ErrorKind::NotFound, error.message}; // No answer to the question itself.
        });
    }

    Result<> send(const std::string &entity) const
    {
        WEIR_ASSIGN(const auto connection, m_workspace.connect(m_stop));
        WEIR_ASSIGN(const auto sender, bus::Sender::open(*connection, entity));
        WEIR_TRY(connection->await(sender->send(sample())));
        return {};
    }

    Result<bus::Received> next()
    {
        bus::Receiver &receiver = m_route->receiver();
        receiver.prefetch(1);
        receiver.fetchSessions(1, 1);
        WEIR_TRY(m_route->connection().waitUntil(
            [&] { return receiver.available() > 0 || !receiver.health(); }));
        WEIR_TRY(receiver.health());
        bus::Received received = receiver.take(1).front();
        m_lock = received.lock;
        return received;
    }

    Result<bus::Received> receiveFrom(const std::string &address, bool wantsTransactions,
                                      bool usesSessions = false)
    {
        if (m_route)
            m_route->close();
        WEIR_ASSIGN(auto connection, m_workspace.connect(m_stop));
        WEIR_ASSIGN(m_route,
                    bus::Route::open(std::move(connection), {.from = address,
                                                             .wantsTransactions = wantsTransactions,
                                                             .usesSessions = usesSessions}));
        return next();
    }

    Result<bus::Received> receiveOne(bool wantsTransactions)
    {
        WEIR_TRY(create({.path = m_queue}));
        WEIR_TRY(create({.path = m_other}));
        WEIR_TRY(send(m_queue));
        return receiveFrom(m_queue, wantsTransactions);
    }

    Result<bus::Received> receiveInSession()
    {
        WEIR_TRY(create({.path = m_queue, .requiresSession = true}));
        WEIR_TRY(send(m_queue));
        return receiveFrom(m_queue, true, true);
    }

    Result<bus::Received> receiveDeadLetter(bool wantsTransactions)
    {
        WEIR_ASSIGN(const bus::Received input, receiveOne(false));
        m_firstPosition = input.position();
        WEIR_TRY(await(
            m_route->receiver().settle(input.lock, settlement::deadLetter("Probe", "A probe."))));
        return receiveFrom(dialect::deadLetterAddress(m_queue), wantsTransactions);
    }

    Result<std::string> declare() const
    {
        if (!m_route->hasTransactions())
            return fail(ErrorKind::Refused, "This namespace has no transactions.");
        return await(m_route->declare());
    }

    Observation commit(const bus::Received &input, const Result<bus::Sender *> &sender) const
    {
        WEIR_TRY(sender);
        WEIR_ASSIGN(const std::string id, declare());
        WEIR_TRY(await((*sender)->send(sample(), id)));
        WEIR_TRY(await(m_route->receiver().settle(input.lock, settlement::complete(), id)));
        WEIR_TRY(await(m_route->commit(id)));
        m_route->receiver().forget(input.lock);
        return "It commits.";
    }

    Observation offer(const std::string &filter, const char *ifItVanishes)
    {
        const std::string subscription = dialect::subscriptionPath(m_queue, "s");
        WEIR_TRY(create({.kind = EntityKind::Topic, .path = m_queue}));
        WEIR_TRY(
            create({.kind = EntityKind::Subscription, .path = subscription, .filter = filter}));
        WEIR_TRY(send(m_queue));
        sleepFor(Milliseconds(m_workspace.usesSandbox() ? 0 : 1000),
                 m_stop); // Azure evaluates filters after it has accepted.
        for (const auto &[address, meaning] :
             {std::pair(subscription, "The filter selects the message."),
              std::pair(dialect::deadLetterAddress(subscription),
                        "It is an error, and the message a dead letter.")}) {
            bool isThere = false;
            WEIR_TRY(workspace::peek(
                m_workspace, address, 1, [&isThere](Message &) { return isThere = true; }, m_stop));
            if (isThere)
                return meaning;
        }
        return ifItVanishes;
    }

    const workspace::Workspace &m_workspace;
    bus::Catalog &m_catalog;
    std::stop_token m_stop;
    std::string m_queue = "Weir-Probe-" + toHex(randomBytes(6));
    std::string m_other = m_queue + "-other";
    std::vector<std::string> m_created;
    std::unique_ptr<bus::Route> m_route;
    bus::Lock m_lock{};
    dialect::Position m_firstPosition;
};

constexpr std::array<std::pair<const char *, Observation (Experiment::*)()>, 15> questions = {{
    {"A transaction across entities", &Experiment::acrossEntities},
    {"A transaction with send-via", &Experiment::sendVia},
    {"A transaction from dead letters", &Experiment::fromDeadLetters},
    {"A transaction's 101st message", &Experiment::overfullTransaction},
    {"A peek beside a transaction", &Experiment::foreignPeek},
    {"A dead letter's position", &Experiment::deadLetterNumber},
    {"A dead letter's delivery count", &Experiment::deadLetterCount},
    {"Deferring a dead letter", &Experiment::deferredDeadLetter},
    {"A lock after its link has closed", &Experiment::lockAfterDetach},
    {"A session", &Experiment::sessions},
    {"A session in a transaction", &Experiment::sessionInTransaction},
    {"Names in lists", &Experiment::listedNames},
    {"A message that no rule selects", &Experiment::unmatched},
    {"Text compared with a boolean", &Experiment::textAgainstBoolean},
    {"Text compared with other case", &Experiment::letterCase},
}};

} // namespace

Result<> probe(const workspace::Workspace &workspace, const Report &report,
               const std::stop_token &stop)
{
    using enum Finding::Verdict;
    WEIR_TRY(workspace.checkWritable());
    if (!workspace.capabilities().sessions)
        return fail(ErrorKind::Refused, "The probe's questions are about Service Bus.");
    WEIR_ASSIGN(const auto catalog,
                workspace.catalog({})); // It ignores a stop, so that nothing is left behind.
    for (const auto &[subject, question] : questions) {
        Experiment experiment(workspace, *catalog, stop);
        const Observation seen = (experiment.*question)();
        const std::vector<std::string> leftBehind = experiment.cleanUp();
        if (!seen && seen.error().kind == ErrorKind::Denied)
            return fail(ErrorKind::Denied, "The probe needs the Manage right. {}",
                        seen.error().message);
        if (!leftBehind.empty())
            return fail(ErrorKind::Refused, "The probe could not delete {}. Do that by hand.",
                        joined(leftBehind, " and "));
        WEIR_TRY(unlessStopped(stop));
        if (seen)
            report({subject, Passed, *seen});
        else if (const Error &error = seen.error(); error.kind == ErrorKind::Refused)
            report({subject, Passed,
                    fmt::format("It is refused{}: {}",
                                error.condition.empty() ? "" : " with " + error.condition,
                                error.message)});
        else
            report({subject, Warned, "No answer: " + error.message,
                    error.kind == ErrorKind::Transient ? "Try again." : ""});
    }
    return {};
}

} // namespace weir::doctor
