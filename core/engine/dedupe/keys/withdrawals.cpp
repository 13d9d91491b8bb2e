#include "core/engine/dedupe/keys/withdrawals.h"

#include "core/bus/dialect/names.h"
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

} // namespace

Withdrawals::Withdrawals(const workspace::Workspace &workspace, std::stop_token stop)
    : m_workspace(workspace), m_stop(std::move(stop)), m_inputs(workspace, m_stop)
{
    if (!workspace.checkProjectChosen()) // The demo says nothing about somebody else's queues.
        return;
    for (const project::DedupeSettings &stage : workspace.project().dedupeStages)
        m_behind.emplace_back(stage.from, downstreamOf({stage.to}, workspace.project()));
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
    const Result<bus::Sender *> sender = m_inputs.senderTo(input);
    if (!sender && !isFinal(sender.error()))
        return Failure(sender.error());
    if (!sender && sender.error().kind == ErrorKind::NotFound) // It came from another bus.
        return {};

    const GroupName name{input, key.process, m_inputs.laneOf(message, input)};
    if (!m_groups.contains(name)) {
        Result<Outgoing> notice =
            m_inputs.address(dedupe::withdrawalOf(name.process, {}), input, name.lane, message);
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
    return m_inputs.send(notices);
}

} // namespace weir::keys
