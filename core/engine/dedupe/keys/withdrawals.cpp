#include "core/engine/dedupe/keys/withdrawals.h"

#include "core/bus/dialect/names.h"
#include "core/bus/dialect/partition.h"
#include "core/bus/dialect/replay_rule.h"
#include "core/bus/forwarding.h"
#include "core/engine/dedupe/comparison.h"
#include "core/engine/dedupe/control_message.h"
#include "core/engine/dedupe/keys/stage_state.h"
#include "core/engine/dedupe/output.h"
#include "core/engine/dedupe/stamp.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::keys {
namespace {

// Well within the smallest limit on a message, even if each byte of a key takes three.
constexpr std::size_t keyBytesPerNotice = 48 << 10;

bool isFinal(const Error &error)
{
    return !mayPass(error) && error.kind != ErrorKind::Cancelled;
}

} // namespace

Withdrawals::Withdrawals(const workspace::Workspace &workspace, std::stop_token stop)
    : m_workspace(workspace), m_stop(std::move(stop))
{
    if (!workspace.checkProjectChosen()) // The demo says nothing about somebody else's queues.
        return;
    for (const project::DedupeSettings &stage : workspace.project().dedupeStages)
        m_behind.emplace_back(stage.from, downstreamOf({stage.to}, workspace.project()));
}

Withdrawals::~Withdrawals()
{
    if (m_route)
        m_route->close();
}

std::set<std::string> Withdrawals::inputsFor(const Message &message,
                                             const std::vector<dialect::Address> &places) const
{
    std::set<std::string> inputs;
    for (const dedupe::Stamp &stamp : dedupe::stampsOf(message))
        inputs.insert(stamp.input);
    for (const auto &[input, behind] : m_behind) {
        for (const dialect::Address &place : places) {
            if (behind.contains(caseFolded(place.entity))
                || (place.subQueue == dialect::SubQueue::TransferDeadLetters
                    && equalIgnoringCase(place.entity, input)))
                inputs.insert(input);
        }
    }
    return inputs;
}

Result<> Withdrawals::add(const Message &message, const std::vector<dialect::Address> &places)
{
    const auto key = dedupe::keyOf(message);
    if (!key)
        return {};
    const std::set<std::string> inputs = inputsFor(message, places);
    if (inputs.empty() && !m_workspace.hasChosenProject() && message.property(bus::inputIdProperty)
        && message.propertyText(dedupe::verdictProperty) == "FALSE")
        return fail(ErrorKind::Refused,
                    "It has passed a dedupe stage, which must be told of this, but an earlier "
                    "release did not note which. Open the project file (--config FILE).");
    for (const std::string &input : inputs)
        WEIR_TRY(add(message, *key, input));
    return {};
}

Result<> Withdrawals::add(const Message &message, const dedupe::Key &key, const std::string &input)
{
    const Result<bus::Sender *> sender = senderTo(input);
    if (!sender && !isFinal(sender.error()))
        return Failure(sender.error());
    if (!sender && sender.error().kind == ErrorKind::NotFound) // It came from another bus.
        return {};

    GroupName name{input, key.process};
    const dialect::EntitySettings settings = m_workspace.settingsOf(input, m_stop);
    if (settings.requiresSession || settings.isPartitioned) {
        name.lane = settings.requiresSession ? dialect::sessionOf(message)
                                             : dialect::partitionKeyOf(message);
        name.lane = name.lane.empty() ? dialect::bucketOf(message) : name.lane;
    }
    if (!m_groups.contains(name)) {
        Result<Outgoing> notice = sender.and_then([&](auto) { return noticeFor(message, name); });
        if (!notice && !isFinal(notice.error()))
            return Failure(notice.error());
        if (!notice && !stateOf(input))
            return fail(ErrorKind::Refused,
                        "The dedupe stage that reads {} cannot be told of this, and would hold the "
                        "key's content back for good. Use a key that may send there, or the "
                        "stage's own data folder. {}",
                        oneLine(input, 300), notice.error().message);
        m_groups[name].notice = notice ? std::optional(std::move(*notice)) : std::nullopt;
        m_ways[input] =
            std::max(m_ways[input], notice ? Way::ThroughItsInput : Way::InThisDataFolder);
    }
    m_groups[name].ids.push_back(key.id);
    return {};
}

Result<Outgoing> Withdrawals::noticeFor(const Message &message, const GroupName &name)
{
    WEIR_ASSIGN(const bus::Sender *sender, senderTo(name.input));
    Outgoing notice{sender->address(), dedupe::withdrawalOf(name.process, {})};
    const bool needsSession = m_workspace.settingsOf(name.input, m_stop).requiresSession;
    if (needsSession)
        notice.message.setField(Message::Field::GroupId, Value::text(name.lane));
    else if (!name.lane.empty())
        notice.message.setAnnotation(dialect::annotation::partitionKey, Value::text(name.lane));
    if (notice.entity == name.input)
        return notice;

    // It must pass the subscription's filter, as the message once did, and no neighbour's.
    Message model = message;
    model.removeProperties({dialect::keyProperty, dialect::deadLetterDescription});
    for (const auto &[property, value] : model.properties())
        notice.message.setProperty(property, value);
    notice.message.setProperty(dialect::replayMarker,
                               Value::text(dialect::replayMarkerFor(name.input)));
    if (!m_routing)
        m_routing.emplace(m_workspace, m_stop);
    WEIR_ASSIGN(const workspace::Reach reach, m_routing->follow(name.input, notice.message));
    if (!reach.extras.empty())
        return fail(ErrorKind::Refused, "{} would get the message too.",
                    joined(reach.extras, ", "));
    if (!reach.obstacle.empty() || !m_routing->problem().empty())
        return fail(ErrorKind::Refused, "{}{}", reach.obstacle, m_routing->problem());
    return notice;
}

Result<bus::Sender *> Withdrawals::senderTo(const std::string &entity)
{
    if (const auto refusal = m_refusals.find(entity); refusal != m_refusals.end())
        return Failure(refusal->second);
    if (!m_route || !m_route->connection().isOpen()) {
        WEIR_ASSIGN(auto connection, m_workspace.connect(m_stop));
        m_route.emplace(std::move(connection));
    }
    Result<bus::Sender *> sender = m_route->senderTo(
        m_workspace.capabilities().sendsToSubscriptions ? entity : dialect::topLevelEntity(entity));
    if (!sender && isFinal(sender.error()))
        m_refusals.emplace(entity, sender.error());
    return sender;
}

Result<dedupe::KeyBrowser> Withdrawals::stateOf(const std::string &input)
{
    if (const auto known = m_states.find(input); known != m_states.end())
        return known->second;
    for (const project::DedupeSettings &stage : m_workspace.project().dedupeStages) {
        if (!equalIgnoringCase(stage.from, input))
            continue;
        WEIR_ASSIGN(const dedupe::KeyBrowser state,
                    StageState{m_workspace, stage}.openBrowser(m_stop));
        WEIR_ASSIGN(const auto seed, state.seedFor(dedupe::Comparison(stage).signature()));
        if (seed)
            return m_states[input] = state;
    }
    return fail(ErrorKind::NotFound, "This data folder has no state of that stage.");
}

Result<std::vector<Outgoing>> Withdrawals::take()
{
    std::vector<Outgoing> notices;
    for (auto &[name, group] : std::exchange(m_groups, {})) {
        std::vector<dedupe::Key> keys;
        std::vector<std::string> ids;
        std::size_t bytes = 0;
        for (const std::string &id : group.ids) {
            if (!group.notice) {
                keys.push_back({name.process, id});
                continue;
            }
            bytes += ids.emplace_back(id).size() + 1;
            if (bytes < keyBytesPerNotice && &id != &group.ids.back())
                continue;
            const Message filled = dedupe::withdrawalOf(name.process, std::exchange(ids, {}));
            Message &message = notices.emplace_back(*group.notice).message;
            message.setBody(filled.body().bytes);
            message.setField(Message::Field::MessageId, filled.field(Message::Field::MessageId));
            bytes = 0;
        }
        if (!keys.empty())
            WEIR_TRY(
                stateOf(name.input).and_then([&](auto state) { return state.forgetAll(keys); }));
    }
    return notices;
}

Result<> Withdrawals::send()
{
    WEIR_ASSIGN(const std::vector<Outgoing> notices, take());
    for (auto next = notices.begin(); next != notices.end();) {
        WEIR_ASSIGN(bus::Sender * sender, senderTo(next->entity));
        std::vector<bus::Answer> answers;
        for (; next != notices.end() && next->entity == sender->address(); ++next)
            answers.push_back(sender->send(next->message));
        WEIR_TRY(m_route->connection().waitUntil([&answers] { return bus::allReady(answers); }));
        WEIR_TRY(bus::firstFailure(answers).map_error([sender](Error error) {
            error.message = fmt::format("The dedupe stage that reads from {} cannot be told. {}",
                                        sender->address(), error.message);
            return error;
        }));
    }
    return {};
}

} // namespace weir::keys
