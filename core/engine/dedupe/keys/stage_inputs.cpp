#include "core/engine/dedupe/keys/stage_inputs.h"

#include "core/bus/dialect/names.h"
#include "core/bus/dialect/partition.h"
#include "core/bus/dialect/replay_rule.h"
#include "core/project/workspace/workspace.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::keys {

bool isFinal(const Error &error)
{
    return !mayPass(error) && error.kind != ErrorKind::Cancelled;
}

StageInputs::StageInputs(const workspace::Workspace &workspace, std::stop_token stop)
    : m_workspace(workspace), m_stop(std::move(stop))
{}

StageInputs::~StageInputs()
{
    if (m_route)
        m_route->close();
}

Result<bus::Sender *> StageInputs::senderTo(const std::string &input)
{
    if (const auto refusal = m_refusals.find(input); refusal != m_refusals.end())
        return Failure(refusal->second);
    if (!m_route || !m_route->connection().isOpen()) {
        WEIR_ASSIGN(auto connection, m_workspace.connect(m_stop));
        m_route.emplace(std::move(connection));
    }
    Result<bus::Sender *> sender = m_route->senderTo(
        m_workspace.capabilities().sendsToSubscriptions ? input : dialect::topLevelEntity(input));
    if (!sender && isFinal(sender.error()))
        m_refusals.emplace(input, sender.error());
    return sender;
}

std::string StageInputs::laneOf(const Message &message, const std::string &input) const
{
    const dialect::EntitySettings settings = m_workspace.settingsOf(input, m_stop);
    if (!settings.requiresSession && !settings.isPartitioned)
        return {};
    const std::string own =
        settings.requiresSession ? dialect::sessionOf(message) : dialect::partitionKeyOf(message);
    return own.empty() ? dialect::bucketOf(message) : own;
}

Result<Outgoing> StageInputs::address(Message notice, const std::string &input,
                                      const std::string &lane, const Message &model)
{
    WEIR_ASSIGN(const bus::Sender *sender, senderTo(input));
    const dialect::EntitySettings settings = m_workspace.settingsOf(input, m_stop);
    if (settings.requiresSession)
        notice.setField(Message::Field::GroupId, Value::text(lane));
    else if (settings.isPartitioned)
        notice.setAnnotation(dialect::annotation::partitionKey, Value::text(lane));
    if (sender->address() == input)
        return Outgoing{input, std::move(notice)};

    // It must pass the subscription's filter, as the model once did, and no neighbour's.
    Message keyless = model;
    keyless.removeProperties({dialect::keyProperty, dialect::deadLetterDescription});
    for (const auto &[property, value] : keyless.properties())
        notice.setProperty(property, value);
    notice.setProperty(dialect::replayMarker, Value::text(dialect::replayMarkerFor(input)));
    if (!m_routing)
        m_routing.emplace(m_workspace, m_stop);
    WEIR_ASSIGN(const workspace::Reach reach, m_routing->follow(input, notice));
    if (!reach.extras.empty())
        return fail(ErrorKind::Refused, "{} would get the message too.",
                    joined(reach.extras, ", "));
    if (!reach.obstacle.empty() || !m_routing->problem().empty())
        return fail(ErrorKind::Refused, "{}{}", reach.obstacle, m_routing->problem());
    return Outgoing{sender->address(), std::move(notice)};
}

Result<> StageInputs::send(const std::vector<Outgoing> &notices)
{
    for (auto next = notices.begin(); next != notices.end();) {
        WEIR_ASSIGN(bus::Sender * sender, senderTo(next->entity));
        std::vector<bus::Answer> answers;
        for (; next != notices.end() && next->entity == sender->address(); ++next) {
            WEIR_TRY(m_route->connection().awaitBudget());
            answers.push_back(sender->send(next->message));
        }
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
