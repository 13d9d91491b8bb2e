#include "core/project/workspace/error_queues.h"

#include "core/bus/queue_queries.h"
#include "core/message/frameworks.h"
#include "core/project/workspace/looking.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::workspace {
namespace {

/// Nobody is kept waiting, no delivery is counted towards a limit, and the queue stays.
Result<bool> isHarmlessToHold(bus::Connection &connection, const std::string &path)
{
    const bus::Transport &transport = connection.transport();
    WEIR_ASSIGN(const auto state, transport.stateOf(connection, path));
    if (!state || state->consumers > 0 || !state->hasSpareDeliveries
        || transport.markOfHolding(connection, path))
        return false;
    WEIR_TRY(transport.checkMayHold(connection, path));
    return true;
}

/// Empty if a look could do harm. A scan would take more than the one.
Result<std::optional<Message>> oldestIfHarmless(bus::Connection &connection,
                                                const std::string &path)
{
    WEIR_ASSIGN(const bool isHarmless, isHarmlessToHold(connection, path));
    std::optional<Message> oldest;
    if (!isHarmless)
        return oldest;
    WEIR_ASSIGN(const auto receiver,
                bus::Receiver::open(connection, path, bus::Receiver::Mode::Looking));
    WEIR_TRY(receiver->fetchAtHand(1));
    for (bus::Received &received : receiver->take(1)) {
        receiver->park(received.lock);
        oldest = std::move(received.message);
    }
    return oldest;
}

} // namespace

// One that failed in this queue has been sent back by somebody.
void ErrorQueues::judge(const std::string &path, const Message &oldest)
{
    if (const auto fault = frameworks::faultOf(oldest);
        fault && !equalIgnoringCase(fault->source, path))
        m_found[path] = fault->framework;
}

void ErrorQueues::glanceAt(const Workspace &workspace, const std::vector<std::string> &paths,
                           const std::stop_token &stop)
{
    for (const std::string &path : paths) {
        // One for each, since its end is what gives the message back for sure.
        const auto connection = workspace.connect(stop);
        if (!connection)
            return;
        m_seen.insert(path); // Also after a failure, which may have marked the message.
        const auto oldest = oldestIfHarmless(**connection, path);
        (*connection)->close();
        if (oldest && *oldest)
            judge(path, **oldest);
    }
}

void ErrorQueues::update(const Workspace &workspace,
                         const std::vector<dialect::EntityStatus> &entities, Among among,
                         const std::stop_token &stop)
{
    constexpr std::size_t looksAtOnce = 8; // Each takes a connection and a few credits.
    std::vector<std::string> open;
    for (const auto &[settings, counts, isDisabled] : entities) {
        if (settings.kind == dialect::EntityKind::Queue && counts.active > 0
            && !m_seen.contains(settings.path)
            && !workspace.project().consumed.contains(settings.path))
            open.push_back(settings.path);
    }
    const auto others =
        std::stable_partition(open.begin(), open.end(), frameworks::isErrorQueueName);
    if (!workspace.capabilities().safePeek) {
        std::for_each(open.begin(), others, [this](const std::string &path) { m_found[path]; });
        open.erase(open.begin(), others);
        open.resize(std::min(open.size(), looksAtOnce));
        if (among == Among::All && workspace.capabilities().scans && !open.empty())
            glanceAt(workspace, open, stop);
        return;
    }
    if (among == Among::LikelyNames)
        open.erase(others, open.end());
    open.resize(std::min(open.size(), looksAtOnce));
    for (const std::string &path : open) {
        bool isEmpty = true;
        const auto look = [&](const Message &oldest) {
            judge(path, oldest);
            return isEmpty = false;
        };
        const Result<> looked = peek(workspace, path, 1, look, stop);
        if (!looked && mayPass(looked.error()))
            return;
        if (!isEmpty || !looked || !frameworks::isErrorQueueName(path))
            m_seen.insert(path);
    }
}

} // namespace weir::workspace
