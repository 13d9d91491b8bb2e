#include "core/operations/deadletters/run/trial.h"

#include "core/bus/dialect/names.h"
#include "core/operations/deadletters/letter.h"
#include "core/project/workspace/routing.h"
#include "core/support/text.h"

namespace weir::deadletters {

Result<Trial> Trial::prepare(QueuePeeker &peeker, const workspace::Routing &routing,
                             const std::set<std::string> &destinations,
                             const dialect::Address &source)
{
    Trial trial(peeker);
    if (source.subQueue == dialect::SubQueue::Main
        && !destinations.contains(source.entity)) // A framework puts them back there.
        trial.m_deadPlaces.insert(source.entity);
    for (const std::string &destination : destinations)
        trial.follow(routing, destination, 0);
    for (const auto *places : {&trial.m_waitingPlaces, &trial.m_deadPlaces}) {
        for (const std::string &queue : *places)
            WEIR_TRY(peeker.skipPresent(queue));
    }
    return trial;
}

void Trial::follow(const workspace::Routing &routing, const std::string &path, int hops)
{
    const dialect::EntityStatus *known = routing.entity(path);
    const dialect::EntitySettings entity = known ? known->settings : dialect::EntitySettings();
    if (entity.kind == dialect::EntityKind::Topic) {
        for (const std::string &subscription : routing.subscriptionsOf(path))
            follow(routing, subscription, hops);
        return;
    }
    m_deadPlaces.insert(entity.forwardDeadLettersTo.empty()
                            ? dialect::deadLetterAddress(path)
                            : dialect::pathOf(entity.forwardDeadLettersTo));
    if (entity.forwardTo.empty())
        m_waitingPlaces.insert(path);
    else if (hops < dialect::limit::forwardingHops)
        follow(routing, dialect::pathOf(entity.forwardTo), hops + 1);
}

Result<> Trial::checkNoneReturned(JobProgress &jobProgress, const Sent &sent) const
{
    std::set<std::string> returned;
    std::string why;
    for (const std::string &queue : m_deadPlaces)
        WEIR_TRY(m_peeker->look(queue, [&](const std::string &id, const Message &letter) {
            if (!sent.contains(id))
                return;
            returned.insert(id);
            why = oneLine(reasonOf(letter) + ": " + descriptionOf(letter), 300);
            jobProgress.mark(*sent.at(id), Item::State::Done,
                             "It came back as a dead letter. " + why);
        }));
    WEIR_TRY(jobProgress.save());
    if (!returned.empty())
        return fail(ErrorKind::Refused, "The trial failed: {} of {} came back as dead letters. {}",
                    grouped(std::ssize(returned)), grouped(std::ssize(sent)), why);
    return {};
}

// A copy in a consumer's hands shows in no count, so the trial lasts its whole time.
Result<> Trial::judgeByCounts(JobProgress &jobProgress, const Sent &sent, Milliseconds wait,
                              const std::stop_token &stop) const
{
    std::set<std::string> neverEmpty = m_waitingPlaces;
    std::map<std::string, std::int64_t> deadLetters;
    for (const auto deadline = SteadyClock::now() + wait; SteadyClock::now() < deadline;) {
        if (!sleepFor(Milliseconds(500), stop))
            return fail(ErrorKind::Cancelled, "Stopped.");
        std::erase_if(neverEmpty, [this](const std::string &queue) {
            return m_peeker->depthOf(queue).value_or(1) == 0;
        });
        const auto before = deadLetters;
        for (const std::string &queue : m_deadPlaces) {
            WEIR_ASSIGN(deadLetters[queue], m_peeker->depthOf(queue));
        }
        if (deadLetters != before)
            WEIR_TRY(checkNoneReturned(jobProgress, sent));
    }
    WEIR_TRY(checkNoneReturned(jobProgress, sent));
    if (!neverEmpty.empty())
        return fail(
            ErrorKind::Refused,
            "The trial did not pass: {} was never empty in {:g} s. Is the consumer running?",
            *neverEmpty.begin(), toSeconds(wait));
    return {};
}

Result<> Trial::judge(JobProgress &jobProgress, std::span<Item> items, Milliseconds wait,
                      const std::stop_token &stop) const
{
    std::map<std::string, Item *> sent;
    for (Item &item : items)
        sent[item.newId] = &item;
    if (!m_peeker->canPeek())
        return judgeByCounts(jobProgress, sent, wait, stop);
    const auto deadline = SteadyClock::now() + wait;
    // One clean look is not enough: a copy may be on its way from one entity to the next.
    for (int cleanLooks = 0; cleanLooks < 2;) {
        std::set<std::string> waiting;
        // In this order, so that a copy that fails between the two looks is not missed.
        for (const std::string &queue : m_waitingPlaces)
            WEIR_TRY(m_peeker->look(queue, [&](const std::string &id, const Message &) {
                if (sent.contains(id))
                    waiting.insert(id);
            }));
        WEIR_TRY(checkNoneReturned(jobProgress, sent));
        if (!waiting.empty() && SteadyClock::now() >= deadline)
            return fail(ErrorKind::Refused,
                        "The trial did not pass: {} of {} had not been consumed after {:g} s. Is "
                        "the consumer running?",
                        grouped(std::ssize(waiting)), grouped(std::ssize(sent)), toSeconds(wait));
        cleanLooks = waiting.empty() ? cleanLooks + 1 : 0;
        if (cleanLooks < 2 && !sleepFor(Milliseconds(500), stop))
            return fail(ErrorKind::Cancelled, "Stopped.");
    }
    return {};
}

} // namespace weir::deadletters
