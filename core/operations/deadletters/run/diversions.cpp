#include "core/operations/deadletters/run/diversions.h"

#include "core/engine/dedupe/control_message.h"
#include "core/operations/deadletters/letter.h"

namespace weir::deadletters {

Diversions::Diversions(QueuePeeker &peeker, JobProgress &jobProgress)
    : m_peeker(peeker), m_progress(jobProgress),
      m_queue(dialect::Address{jobProgress.job().request.source.entity,
                               dialect::SubQueue::TransferDeadLetters}
                  .text())
{}

// A resume looks at the whole queue, since the run before may have died before it could look.
void Diversions::watch(bool isResumed)
{
    m_isWatching = isResumed || m_peeker.skipPresent(m_queue);
}

bool Diversions::hasNews()
{
    if (!m_isWatching || SteadyClock::now() < m_nextLook)
        return false;
    m_nextLook = SteadyClock::now() + std::chrono::seconds(1);
    std::size_t count = 0;
    std::ignore =
        m_peeker.look(m_queue, [&count](const std::string &, const Message &) { ++count; });
    return count != m_checked;
}

Result<> Diversions::check()
{
    if (!m_isWatching)
        return {};
    std::map<std::string, std::string> reasons;
    Result<> outcome;
    m_checked = 0;
    std::ignore = m_peeker.look(m_queue, [&](const std::string &id, const Message &letter) {
        ++m_checked;
        reasons[id] = descriptionOf(letter);
        if (dedupe::withdrawnKeysIn(letter))
            outcome = fail(ErrorKind::Refused,
                           "The message that tells the dedupe stage is in {}. Replay it from "
                           "there once the stage's input takes messages. {}",
                           m_queue, reasons[id]);
    });
    if (reasons.empty())
        return {};
    WEIR_TRY(m_progress.save());
    WEIR_TRY(m_progress.journal().items(m_progress.job().id, [&](Item &item) {
        const auto found = reasons.find(item.newId);
        if (item.state != Item::State::Done || item.newId.empty() || found == reasons.end())
            return true;
        m_progress.mark(item, Item::State::Diverted, found->second);
        outcome = fail(ErrorKind::Refused,
                       "{} takes no messages, so the bus put the copies into {}. Replay them from "
                       "there once it does. {}",
                       item.destination, m_queue, found->second);
        return true;
    }));
    WEIR_TRY(m_progress.save());
    return outcome;
}

} // namespace weir::deadletters
