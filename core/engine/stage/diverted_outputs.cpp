#include "core/engine/stage/diverted_outputs.h"

#include "core/bus/dialect/conditions.h"
#include "core/bus/dialect/names.h"
#include "core/bus/forwarding.h"
#include "core/engine/dedupe/keys/stage_state.h"
#include "core/engine/dedupe/keys/withdrawals.h"
#include "core/engine/dedupe/stamp.h"
#include "core/project/workspace/workspace.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::engine {
namespace {

constexpr std::size_t lettersAtOnce = 2 * dialect::limit::messagesPerTransaction;
constexpr std::chrono::seconds letterTimeout(3);

std::string destinationOf(const Message &letter)
{
    return letter.annotation(bus::destinationAnnotation).value_or(Value()).toText();
}

Message outputIn(Message letter)
{
    bus::removeBrokerFields(letter);
    letter.removeProperties({dialect::deadLetterReason, dialect::deadLetterDescription});
    return letter;
}

/// A send straight to the destination is refused openly, and the rollback leaves nothing there.
Result<> trySending(bus::Route &route, const std::string &to, const Message &output)
{
    WEIR_ASSIGN(bus::Sender * sender, route.senderTo(to));
    WEIR_ASSIGN(const std::string transaction, route.connection().await(route.declare()));
    const Result<std::string> sent = route.connection().await(sender->send(output, transaction));
    WEIR_TRY(route.connection().await(route.rollBack(transaction)));
    WEIR_TRY(sent);
    return {};
}

} // namespace

DivertedOutputs::DivertedOutputs(const workspace::Workspace &workspace, bus::Route &route,
                                 std::stop_token stop)
    : m_workspace(workspace), m_route(route), m_stop(std::move(stop)),
      m_queue(dialect::Address{route.receiver().address(), dialect::SubQueue::TransferDeadLetters}
                  .text())
{}

Failure DivertedOutputs::destinationIsDown(const std::string &to, std::string_view why) const
{
    return Failure(Error{ErrorKind::Refused,
                         fmt::format("'{}' did not take its messages, so they wait in {}. They are "
                                     "sent on once it does. {}",
                                     to, m_queue, oneLine(why, 500)),
                         bus::destinationDown});
}

Result<>
DivertedOutputs::browse(const std::function<Result<>(Message &, const std::string &to)> &visit)
{
    if (!m_management)
        return {};
    Result<> visited;
    const Result<> browsed = m_management->browse(m_next, 100, [&](Message &letter) {
        const auto position = dialect::positionOf(letter).value_or(dialect::Position());
        const bool isPartitioned = dialect::Partition::of(letter).has_value();
        m_next = isPartitioned ? 0 : position.sequence + 1;
        if (const std::string to = destinationOf(letter);
            !to.empty() && dialect::isActive(letter)
            && (!isPartitioned || m_known.insert(position.sequence).second))
            visited = visit(letter, to);
        return visited.has_value();
    });
    return m_management->answersPeeks() && !browsed ? browsed : visited;
}

Result<> DivertedOutputs::look()
{
    return browse([this](const Message &letter, const std::string &to) -> Result<> {
        return destinationIsDown(to, letter.propertyText(dialect::deadLetterDescription));
    });
}

Result<> DivertedOutputs::sendOn()
{
    auto management = m_route.connection().openManagement(m_queue);
    if (!management)
        return mayPass(management.error()) ? Failure(management.error()) : Result<>();
    m_management = std::move(*management);
    m_management->setPeekTimeout(peekTimeout);
    WEIR_ASSIGN(std::vector<Message> outputs, findSendable());
    if (outputs.empty())
        return {};
    WEIR_ASSIGN(const Sequences overtaken, overtakenAmong(outputs));
    std::erase_if(outputs, [&](const Message &output) {
        return overtaken.contains(dialect::positionOf(output)->sequence);
    });
    WEIR_ASSIGN(const Sequences wanted, withdrawKeysOf(outputs));
    // Whether a transaction can start in a dead-letter queue is not documented.
    Result<> moved = wanted.empty() ? Result<>() : move(wanted, true);
    if (!moved && moved.error().kind == ErrorKind::Refused)
        moved = move(wanted, false);
    WEIR_TRY(moved);
    return look();
}

Result<std::vector<Message>> DivertedOutputs::findSendable()
{
    std::vector<Message> outputs;
    std::unique_ptr<bus::Route> route;
    std::set<std::string> working;
    const Result<> found = browse([&](Message &letter, const std::string &to) -> Result<> {
        if (!route) {
            WEIR_ASSIGN(route, open(false));
            WEIR_TRY(route->openCoordinator());
        }
        if (route->hasTransactions() && !working.contains(to)) {
            const Result<> tried = trySending(*route, to, outputIn(letter));
            if (!tried && (mayPass(tried.error()) || tried.error().kind == ErrorKind::Cancelled))
                return tried;
            if (!tried && !dialect::objectsToTransactions(tried.error()))
                return bus::isAboutTheMessage(tried.error())
                           ? Result<>()
                           : destinationIsDown(to, tried.error().message);
            working.insert(to);
        }
        letter.removeBody();
        outputs.push_back(std::move(letter));
        return {};
    });
    if (route)
        route->close();
    return found.map([&outputs] { return std::move(outputs); });
}

// A change that got through after them must not be undone.
Result<DivertedOutputs::Sequences>
DivertedOutputs::overtakenAmong(const std::vector<Message> &outputs) const
{
    Sequences overtaken;
    for (const project::DedupeSettings &stage : m_workspace.project().dedupeStages) {
        std::unordered_map<dedupe::Key, Digest, dedupe::KeyHash> newest;
        std::vector<dedupe::Key> changed;
        std::vector<std::int64_t> sequences;
        for (const Message &output : outputs) {
            const auto key = dedupe::keyOf(output);
            const std::vector<dedupe::Stamp> stamps = dedupe::stampsOf(output);
            if (!key || stamps.empty() || stamps.front().input != stage.from)
                continue;
            newest[changed.emplace_back(*key)] = stamps.front().content;
            sequences.push_back(dialect::positionOf(output)->sequence);
        }
        if (changed.empty())
            continue;
        const auto records = keys::StageState{m_workspace, stage}.openBrowser(m_stop).and_then(
            [&changed](const dedupe::KeyBrowser &browser) { return browser.findAll(changed); });
        if (!records && stage.from == m_route.receiver().address())
            return Failure(records.error());
        for (std::size_t i = 0; records && i < changed.size(); ++i) {
            const auto record = records->find(changed[i]);
            if (record != records->end() && record->second.confirmed
                && record->second.content != newest[changed[i]])
                overtaken.insert(sequences[i]);
        }
    }
    return overtaken;
}

// Only the stage itself is sure to know what has overtaken its outputs, so any other tells it.
// Gives those that may go.
Result<DivertedOutputs::Sequences>
DivertedOutputs::withdrawKeysOf(const std::vector<Message> &outputs) const
{
    keys::Withdrawals withdrawals(m_workspace, m_stop);
    Sequences cleared;
    for (const Message &output : outputs) {
        const std::vector<dedupe::Stamp> stamps = dedupe::stampsOf(output);
        const Result<> added =
            stamps.empty() || stamps.front().input == m_route.receiver().address()
                ? Result<>()
                : withdrawals.add(output, {});
        if (added)
            cleared.insert(dialect::positionOf(output)->sequence);
        else if (added.error().kind != ErrorKind::Refused)
            return Failure(added.error());
    }
    WEIR_TRY(withdrawals.send());
    return cleared;
}

Result<std::unique_ptr<bus::Route>> DivertedOutputs::open(bool wantsTransactions) const
{
    WEIR_ASSIGN(auto connection, m_workspace.connect(m_stop));
    return bus::Route::open(std::move(connection),
                            {.from = m_queue, .wantsTransactions = wantsTransactions});
}

Result<> DivertedOutputs::move(Sequences wanted, bool wantsTransactions) const
{
    WEIR_ASSIGN(const auto route, open(wantsTransactions));
    bus::Receiver &receiver = route->receiver();
    bus::Batcher batcher(*route, {});
    const auto work = [&]() -> Result<> {
        while (!wanted.empty() || batcher.size() > 0) {
            receiver.prefetch(lettersAtOnce);
            WEIR_ASSIGN(const bool woken,
                        route->connection().waitFor(
                            [&] { return receiver.available() > 0 || batcher.canAdvance(); },
                            letterTimeout));
            if (!woken && batcher.size() == 0 && !receiver.isHeldBack())
                return fail(ErrorKind::Transient, "Somebody else holds the outputs in {}.",
                            m_queue);
            for (bus::Received &received : receiver.take(SIZE_MAX)) {
                if (wanted.erase(received.position().sequence) == 0) {
                    receiver.park(received.lock);
                    continue;
                }
                batcher.add({received.lock,
                             {{destinationOf(received.message), outputIn(received.message)}}},
                            dialect::Partition::of(received.message));
            }
            WEIR_TRY(route->health());
            WEIR_TRY(batcher.advance());
            for (const bus::Move &done : batcher.takeFinished()) {
                WEIR_TRY(done.result);
                receiver.forget(*done.lock);
            }
        }
        return {};
    };
    const Result<> outcome = work();
    route->close();
    const std::optional<Error> &setback = route->connection().setback();
    return setback ? Failure(*setback) : outcome;
}

} // namespace weir::engine
