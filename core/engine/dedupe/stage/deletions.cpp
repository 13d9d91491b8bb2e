#include "core/engine/dedupe/stage/deletions.h"

#include "core/engine/dedupe/envelope.h"
#include "core/engine/dedupe/keys/stage_inputs.h"
#include "core/support/text.h"

namespace weir::engine {
namespace {

using dedupe::Snapshot;

/// For what other engines have done, and to try again.
constexpr std::chrono::seconds deletionsInterval(30);

std::string heldWarning(const Snapshot &snapshot)
{
    return fmt::format("The last snapshot of {} lacks {} of {}. The deletions wait until somebody "
                       "approves them, on the Feeds page or with weirctl deletions.",
                       oneLine(snapshot.process, 100), grouped(snapshot.gone),
                       counted(snapshot.keys, "key"));
}

} // namespace

bool Deletions::isDue(bool isIdle) const
{
    if (!m_settings.deletions || m_parts.context.shouldYield())
        return false;
    const auto time = SteadyClock::now();
    return time >= m_nextLook
           || m_parts.executor.snapshots().activity.update([&](const auto &since) {
                  return isIdle ? !since.processes.empty()
                                : since.mayBeWhole && time >= m_notWhileBusyBefore;
              });
}

Result<> Deletions::look()
{
    const auto start = SteadyClock::now();
    SnapshotTracker &tracker = m_parts.executor.snapshots();
    const SnapshotTracker::Activity since =
        tracker.activity.update([](auto &activity) { return std::exchange(activity, {}); });
    std::vector<Snapshot> snapshots;
    WEIR_TRY(m_parts.withStore([&](dedupe::StateStore &) -> Result<> {
        WEIR_ASSIGN(snapshots, tracker.all());
        return {};
    }));
    for (Snapshot &snapshot : snapshots) {
        WEIR_TRY(advance(snapshot, since.processes.contains(snapshot.process)));
        m_parts.context.warn(metrics::heldDeletionsTopic + snapshot.process,
                             snapshot.state == Snapshot::State::Held ? heldWarning(snapshot) : "");
        if (snapshot.state != Snapshot::State::Deleting)
            m_parts.context.warn(metrics::stuckDeletionsTopic + snapshot.process, {});
    }
    // Redeliveries make a snapshot look whole too early, and counting must not crowd out judging.
    const auto end = SteadyClock::now();
    m_notWhileBusyBefore = end + 4 * (end - start);
    m_nextLook = end + deletionsInterval;
    return {};
}

Result<> Deletions::advance(Snapshot &snapshot, bool hasNews)
{
    const bool mayBeWhole = snapshot.state == Snapshot::State::Arriving && snapshot.size > 0
                            && snapshot.judged >= snapshot.size
                            && (hasNews || m_incomplete[snapshot.process] != snapshot);
    if (!mayBeWhole && snapshot.state != Snapshot::State::Deleting)
        return {};
    dedupe::Census census;
    WEIR_TRY(m_parts.withStore([&](dedupe::StateStore &store) -> Result<> {
        WEIR_ASSIGN(census, dedupe::Census::take(store, snapshot));
        return {};
    }));
    if (mayBeWhole && census.rows != snapshot.size) {
        m_incomplete[snapshot.process] = snapshot;
        return {};
    }
    // Imported keys can add to those that a person has approved.
    const std::string id = snapshot.id;
    if (mayBeWhole || std::ssize(census.gone) > snapshot.gone)
        WEIR_TRY(conclude(snapshot, census));
    if (snapshot.id != id || snapshot.state != Snapshot::State::Deleting)
        return {};

    const Result<> sent = sendAbsences(snapshot, census);
    if (sent)
        return moveOn(snapshot, [](Snapshot &deleted) {
            deleted.state = Snapshot::State::Done;
            deleted.baseline = deleted.size;
        });
    // The stage goes on, since a full input has no room for them until it does.
    if (sent.error().kind != ErrorKind::Cancelled)
        m_parts.context.warn(metrics::stuckDeletionsTopic + snapshot.process,
                             fmt::format("The deletions of {} cannot be put into {}. {}",
                                         oneLine(snapshot.process, 100), m_settings.from,
                                         sent.error().message));
    return {};
}

Result<> Deletions::conclude(Snapshot &snapshot, const dedupe::Census &census)
{
    Snapshot whole = snapshot;
    whole.gone = std::ssize(census.gone);
    const std::int64_t before = census.keys - snapshot.added;
    whole.keys =
        std::max(whole.gone, snapshot.baseline > 0 ? std::min(before, snapshot.baseline) : before);
    whole.state = whole.gone * 100 > whole.keys * m_settings.deletionLimit
                      ? Snapshot::State::Held
                      : Snapshot::State::Deleting;
    if (whole.state == Snapshot::State::Held)
        WEIR_TRY(m_parts.withStore([&](dedupe::StateStore &) {
            return m_parts.executor.ledger().noteHeld(whole, census.gone);
        }));
    return moveOn(snapshot, [&whole](Snapshot &stored) {
        std::tie(stored.state, stored.gone, stored.keys) =
            std::tie(whole.state, whole.gone, whole.keys);
        stored.baseline = stored.baseline > 0 ? stored.baseline : whole.keys;
        stored.decidedBy.clear();
    });
}

// Unless another engine has been quicker.
Result<> Deletions::moveOn(Snapshot &snapshot, const std::function<void(Snapshot &)> &change)
{
    return m_parts.withStore([&](dedupe::StateStore &) -> Result<> {
        WEIR_ASSIGN(snapshot,
                    m_parts.executor.snapshots().edit(snapshot.process, [&](Snapshot &stored) {
                        if (stored.id == snapshot.id && stored.state == snapshot.state)
                            change(stored);
                    }));
        return {};
    });
}

Result<std::vector<std::string>> Deletions::envelopesOf(const std::vector<dedupe::Key> &keys)
{
    std::vector<std::string> envelopes;
    WEIR_TRY(m_parts.withStore([&](dedupe::StateStore &store) -> Result<> {
        WEIR_ASSIGN(envelopes, store.envelopesOf(keys));
        return {};
    }));
    return envelopes;
}

// A key that cannot be addressed holds up no other.
Result<> Deletions::sendAbsences(const Snapshot &snapshot, const dedupe::Census &census)
{
    constexpr std::size_t keysAtOnce = 500;
    std::vector<std::string> ids = census.gone;
    ids.insert(ids.end(), census.unconfirmed.begin(), census.unconfirmed.end());
    if (ids.empty())
        return {};
    // For keys that were imported, or last changed before the stage kept envelopes.
    WEIR_ASSIGN(const std::string usual, envelopesOf(census.sample).map(dedupe::commonEnvelope));

    keys::StageInputs inputs(m_workspace, m_parts.context.stop());
    Result<> outcome;
    for (std::size_t first = 0; first < ids.size(); first += keysAtOnce) {
        if (m_parts.context.shouldYield())
            return fail(ErrorKind::Cancelled, "The stage is stopping.");
        std::vector<dedupe::Key> absent;
        for (std::size_t i = first; i < std::min(ids.size(), first + keysAtOnce); ++i)
            absent.push_back({snapshot.process, ids[i]});
        WEIR_ASSIGN(const std::vector<std::string> envelopes, envelopesOf(absent));
        std::vector<Outgoing> notices;
        for (std::size_t i = 0; i < absent.size(); ++i) {
            const dedupe::Absence absence{absent[i], snapshot.id,
                                          envelopes[i].empty() ? usual : envelopes[i]};
            const Message model = dedupe::messageIn(absence.envelope, absence.key);
            Result<Outgoing> notice = inputs.address(absence.toMessage(), m_settings.from,
                                                     inputs.laneOf(model, m_settings.from), model);
            if (notice)
                notices.push_back(std::move(*notice));
            else if (keys::isFinal(notice.error()))
                outcome = Failure(notice.error());
            else
                return Failure(notice.error());
        }
        WEIR_TRY(inputs.send(notices));
    }
    return outcome;
}

} // namespace weir::engine
