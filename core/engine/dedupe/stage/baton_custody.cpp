#include "core/engine/dedupe/stage/baton_custody.h"

#include "core/support/text.h"

#include <algorithm>

namespace weir::engine {
namespace {

using namespace std::chrono_literals;

constexpr Milliseconds changeInterval = 5s;
// Brokers take back a message that is held for long.
constexpr Milliseconds longestHold = 10min;
constexpr std::size_t tokensKept = 4;

} // namespace

Result<> BatonCustody::begin()
{
    WEIR_ASSIGN(dedupe::Evidence evidence, load());
    m_tokens = std::move(evidence.batons);
    m_isAccountedFor = m_tokens.empty(); // State from before any baton has none to show.
    if (m_carrier == Carrier::Broker)
        return readFromBroker();
    if (m_carrier == Carrier::Message)
        WEIR_TRY(m_parts.route.senderTo(m_parts.route.receiver().address()));
    else
        m_isAccountedFor = false;
    return {};
}

bool BatonCustody::isOwn(const std::string &token) const
{
    return std::ranges::count(m_tokens, token) > 0;
}

// The token stays as it is, so that an engine which judges nothing costs the last one nothing.
Result<> BatonCustody::readFromBroker()
{
    bus::Connection &connection = m_parts.route.connection();
    WEIR_ASSIGN(const auto entries,
                connection.transport().batonsOf(connection, m_parts.route.receiver().address()));
    std::string token;
    for (const bus::Transport::Baton &entry : entries) {
        if (entry.token.empty() || (!token.empty() && !isOwn(token)))
            continue;
        token = entry.token;
        m_isAccountedFor = true;
        if (!isOwn(token))
            doubtBecauseOf(entry.holder);
    }
    return connection.transport().replaceBatons(connection, m_parts.route.receiver().address(),
                                                {token, m_holder});
}

void BatonCustody::doubtBecauseOf(const std::string &holder)
{
    m_isAccountedFor = true;
    m_changedAt.reset();
    doubt(holder == m_holder ? "This state is older than the stage's last work."
                             : fmt::format("The stage has run with other state since, last by {}.",
                                           oneLine(holder, 300)));
}

Result<> BatonCustody::review(std::vector<bus::Received> &inputs)
{
    bool hasPassedOthers = false;
    for (auto input = inputs.begin(); input != inputs.end();) {
        const std::optional<dedupe::Baton> baton = dedupe::Baton::in(input->message);
        if (baton)
            WEIR_TRY(receive(input->lock, *baton));
        hasPassedOthers = hasPassedOthers || !baton;
        input = baton ? inputs.erase(input) : std::next(input);
    }
    if (hasPassedOthers && !std::exchange(m_isAccountedFor, true))
        doubt(fmt::format(m_carrier == Carrier::None
                              ? fmt::runtime("Without the right to send to {}, the stage cannot "
                                             "show that nobody else has judged it.")
                              : fmt::runtime("The stage's baton is gone from {}, so somebody else "
                                             "may have judged it."),
                          m_parts.route.receiver().address()));
    return {};
}

Result<> BatonCustody::receive(bus::Lock lock, const dedupe::Baton &baton)
{
    bus::Receiver &receiver = m_parts.route.receiver();
    if (!isOwn(baton.token) && m_hasComeRound)
        return fail(ErrorKind::Refused,
                    "Another engine is judging {} with other state: {}. Only one can have a stage.",
                    receiver.address(), oneLine(baton.holder, 300));
    if (!isOwn(baton.token))
        doubtBecauseOf(baton.holder);
    m_isAccountedFor = true;
    if (baton.token == m_awaited) {
        m_awaited.clear();
        m_hasComeRound = true;
        for (const bus::Lock earlier : std::exchange(m_held, {}))
            receiver.settle(earlier, bus::settlement::complete());
    }
    receiver.keepAside(lock);
    (isOwn(baton.token) && m_carrier == Carrier::Message ? m_held : m_foreign).push_back(lock);
    return {};
}

Result<std::optional<dedupe::Evidence>> BatonCustody::vouch()
{
    if (!m_changedAt || (m_awaited.empty() && SteadyClock::now() >= *m_changedAt + changeInterval))
        WEIR_TRY(change());
    m_hasJudgedSinceChange = true;
    return std::nullopt;
}

Result<> BatonCustody::keep(bool isLast)
{
    if (hasDoubt())
        return {};
    const auto age = m_changedAt ? SteadyClock::now() - *m_changedAt : longestHold;
    const bool isDue =
        m_hasJudgedSinceChange ? age >= changeInterval : !m_held.empty() && age >= longestHold;
    return (isLast ? m_hasJudgedSinceChange : isDue && m_awaited.empty()) ? change() : Result<>();
}

// The state comes first, so that after a crash it has whichever token the bus has.
Result<> BatonCustody::change()
{
    m_changedAt = SteadyClock::now();
    m_hasJudgedSinceChange = false;
    const std::string token = toHex(randomBytes(12));
    m_tokens.push_back(token);
    while (m_tokens.size() > tokensKept)
        m_tokens.erase(m_tokens.begin());
    const dedupe::Evidence evidence{.batons = m_tokens};
    WEIR_TRY(
        m_parts.withStore([&](dedupe::StateStore &store) { return store.judge({}, &evidence); }));

    bus::Route &route = m_parts.route;
    for (const bus::Lock foreign : std::exchange(m_foreign, {}))
        route.receiver().settle(foreign, bus::settlement::complete());
    if (m_carrier == Carrier::Broker)
        return route.connection().transport().replaceBatons(
            route.connection(), route.receiver().address(), {token, m_holder});
    if (m_carrier == Carrier::None)
        return {};
    m_awaited = token;
    WEIR_ASSIGN(bus::Sender * sender, route.senderTo(route.receiver().address()));
    WEIR_TRY(route.connection().await(sender->send(dedupe::Baton{token, m_holder}.toMessage())));
    return {};
}

} // namespace weir::engine
