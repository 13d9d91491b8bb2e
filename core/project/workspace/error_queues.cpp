#include "core/project/workspace/error_queues.h"

#include "core/message/frameworks.h"
#include "core/project/workspace/looking.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::workspace {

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
        return;
    }
    if (among == Among::LikelyNames)
        open.erase(others, open.end());
    open.resize(std::min(open.size(), looksAtOnce));
    for (const std::string &path : open) {
        bool isEmpty = true;
        const auto look = [&](const Message &oldest) {
            // One that failed in this queue has been sent back by somebody.
            if (const auto fault = frameworks::faultOf(oldest);
                fault && !equalIgnoringCase(fault->source, path))
                m_found[path] = fault->framework;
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
