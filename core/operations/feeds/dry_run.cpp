#include "core/operations/feeds/dry_run.h"

#include "core/bus/catalog.h"
#include "core/bus/sender.h"
#include "core/engine/dedupe/keys/key_access.h"
#include "core/operations/feeds/repeats.h"
#include "core/operations/feeds/stages.h"

namespace weir::feeds {
namespace {

/// Judges records as a stage would, against keys that it only reads.
class Rehearsal
{
public:
    Rehearsal(const keys::KeyAccess &access, const Feed &feed, std::stop_token stop)
        : m_state(access.browser), m_comparison(access.settings), m_stop(std::move(stop)),
          m_process(feed.process),
          // Each body from elsewhere is a round trip.
          m_mostCompared(access.engine || access.settings.isShared() ? 200 : 1'000'000),
          m_forecast{access.settings, access.origin()}
    {}

    Result<Forecast> run(const CheckedFeed &checked, const Progress &progress)
    {
        constexpr std::size_t rowsAtOnce = 20'000;
        constexpr std::size_t bytesAtOnce = 32 << 20;
        WEIR_ASSIGN(m_seed, m_state.seedFor(m_comparison.signature()));
        std::int64_t done = 0;
        std::size_t bytes = 0;
        const auto add = [&](const Origin &origin) -> Result<> {
            m_keys.push_back({m_process, origin.record->key});
            m_bodies.push_back({origin.record->body});
            progress(++done, checked.messages);
            bytes += origin.record->body.size();
            if (m_keys.size() < rowsAtOnce && bytes < bytesAtOnce)
                return unlessStopped(m_stop);
            bytes = 0;
            return judgeAdded();
        };
        WEIR_TRY(readAgain(checked, add));
        WEIR_TRY(judgeAdded());
        if (checked.feed.isSnapshot)
            WEIR_TRY(findGone());
        for (const auto &[pointer, records] : m_fields)
            m_forecast.fields.push_back({pointer, records});
        std::ranges::stable_sort(m_forecast.fields, std::greater(), &ledger::FieldCount::records);
        std::ranges::stable_sort(m_forecast.samples, {}, &ledger::Entry::change);
        return std::move(m_forecast);
    }

private:
    Result<> judgeAdded()
    {
        WEIR_ASSIGN(const dedupe::KeyRecords records, m_state.findAll(m_keys));
        for (std::size_t i = 0; i < m_keys.size(); ++i) {
            const auto found = records.find(m_keys[i]);
            const bool isKnown = found != records.end() && !found->second.isDeleted();
            WEIR_TRY(judge(m_keys[i].id, m_bodies[i], isKnown ? &found->second : nullptr));
        }
        m_keys.clear();
        m_bodies.clear();
        return judgeDoubtful();
    }

    /// After a new comparison no stored digest matches, and only the kept body tells.
    void countByKept(bool isSame)
    {
        ++(isSame ? m_forecast.unchanged : m_forecast.changed);
        m_forecast.resent += isSame ? 1 : 0;
    }

    Result<> judgeDoubtful()
    {
        if (m_doubtful.empty())
            return {};
        WEIR_TRY(unlessStopped(m_stop));
        WEIR_ASSIGN(const dedupe::KeptDigests kept,
                    m_state.digestsOfKept(m_doubtful, m_comparison, m_seed.value_or(0)));
        for (std::size_t i = 0; i < m_doubtful.size(); ++i) {
            const auto digest = i < kept.size() ? kept[i] : std::nullopt;
            countByKept(
                digest && digest->digest == m_seen.at(shortHash(Digest::of(m_doubtful[i].key.id))));
        }
        m_doubtful.clear();
        return {};
    }

    Result<> judge(const std::string &id, const Message::Body &body,
                   const dedupe::KeyRecord *stored)
    {
        const Digest content = m_comparison.digestOf(body, m_seed.value_or(0));
        const auto [earlier, isFirst] = m_seen.try_emplace(shortHash(Digest::of(id)), content);
        if (!isFirst) { // In a log of updates it follows the file's own earlier record.
            const bool isSame = std::exchange(earlier->second, content) == content;
            ++(isSame ? m_forecast.unchanged : m_forecast.changed);
        } else if (!stored) {
            if (std::size_t(m_forecast.added++) < Forecast::samplesOfEachKind)
                m_forecast.samples.push_back({.key = id, .change = ledger::Change::New});
        } else if (m_seed && stored->content == content) {
            ++m_forecast.unchanged;
        } else if (m_asked < m_mostCompared) {
            return compareWithKept(*stored, body.bytes, content);
        } else if (m_forecast.resent > 0 || !m_seed) {
            constexpr std::size_t doubtsAtOnce = 500;
            m_doubtful.push_back(*stored);
            return m_doubtful.size() < doubtsAtOnce ? Result<>() : judgeDoubtful();
        } else {
            ++m_forecast.changed;
        }
        return {};
    }

    Result<> compareWithKept(const dedupe::KeyRecord &stored, std::string_view body,
                             const Digest &content)
    {
        constexpr std::size_t mostFields = 1000;
        ++m_asked;
        WEIR_TRY(unlessStopped(m_stop));
        WEIR_ASSIGN(const auto kept, m_state.contentOf(stored));
        const bool isSame =
            kept && m_comparison.digestOf({kept->body}, m_seed.value_or(0)) == content;
        countByKept(isSame);
        if (isSame)
            return {};
        ledger::Entry entry{.key = stored.key.id, .change = ledger::Change::Changed};
        if (auto differences = kept ? m_comparison.differences(kept->body, body) : std::nullopt) {
            entry.fields = std::move(*differences);
            ++m_forecast.compared;
        }
        for (const std::string &field : json::fieldsOf(entry.fields)) {
            if (m_fields.size() < mostFields || m_fields.contains(field))
                ++m_fields[field];
        }
        if (m_described++ < Forecast::samplesOfEachKind)
            m_forecast.samples.push_back(std::move(entry));
        return {};
    }

    Result<> findGone()
    {
        const auto visit = [this](const dedupe::StoredKey &stored) -> Result<> {
            const std::string &id = stored.record.key.id;
            if (stored.record.isDeleted())
                return {};
            ++m_forecast.keys;
            if (!m_seen.contains(shortHash(Digest::of(id)))
                && std::size_t(m_forecast.gone++) < Forecast::samplesOfEachKind)
                m_forecast.samples.push_back({.key = id, .change = ledger::Change::Deleted});
            return unlessStopped(m_stop);
        };
        WEIR_TRY(m_state.forEach(m_process, dedupe::Bodies::Without, visit));
        const project::DedupeSettings &stage = m_forecast.stage;
        m_forecast.wouldBeHeld =
            stage.deletions && m_forecast.gone * 100 > m_forecast.keys * stage.deletionLimit;
        return {};
    }

    dedupe::KeyBrowser m_state;
    dedupe::Comparison m_comparison;
    std::stop_token m_stop;
    std::string m_process;
    std::size_t m_mostCompared;
    Forecast m_forecast;
    std::optional<std::uint64_t> m_seed; ///< Without one, no stored digest can match.
    std::vector<dedupe::Key> m_keys;
    std::vector<Message::Body> m_bodies;
    std::unordered_map<std::uint64_t, Digest> m_seen; ///< By the key's hash.
    std::map<std::string, std::int64_t> m_fields;
    std::vector<dedupe::KeyRecord> m_doubtful; ///< Too many to fetch the body of each.
    std::size_t m_asked = 0;
    std::size_t m_described = 0;
};

/// Fails only if the bus says so: a dry run needs neither the bus nor the right to send.
Result<> checkEntityExists(const workspace::Workspace &workspace, const std::string &entity,
                           const std::stop_token &stop)
{
    const auto ask = [&]() -> Result<> {
        WEIR_ASSIGN(const auto connection, workspace.connect(stop));
        if (!workspace.isReadOnly())
            return bus::Sender::open(*connection, entity).transform([](const auto &) {});
        WEIR_ASSIGN(const auto catalog, workspace.catalog(stop));
        return catalog->entity(entity).transform([](const auto &) {});
    };
    const Result<> found = ask();
    return !found && found.error().kind == ErrorKind::NotFound ? found : unlessStopped(stop);
}

} // namespace

Result<std::vector<Forecast>> dryRun(const CheckedFeed &checked,
                                     const workspace::Workspace &workspace, const team::Crew &crew,
                                     const std::string &entity, const Progress &progress,
                                     const std::stop_token &stop)
{
    WEIR_TRY(checkEntityExists(workspace, entity, stop));
    std::vector<Forecast> forecasts;
    if (!checked.feed.isKeyed())
        return forecasts;
    for (const project::DedupeSettings &stage : stagesFedBy(entity, workspace, crew)) {
        WEIR_ASSIGN(const keys::KeyAccess access, keys::reachKeys(workspace, crew, stage, stop));
        WEIR_ASSIGN(Forecast forecast,
                    Rehearsal(access, checked.feed, stop).run(checked, progress));
        forecasts.push_back(std::move(forecast));
    }
    return forecasts;
}

} // namespace weir::feeds
