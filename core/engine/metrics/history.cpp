#include "core/engine/metrics/history.h"

#include "core/support/storage/database.h"

namespace weir::metrics {
namespace {

using dedupe::Verdict;
using storage::Rows;

// A stage's row with the time 0 holds its totals. Shares are in millionths.
constexpr storage::Format historyFormat{"metrics", 0x57654D65, 1, R"(
    CREATE TABLE spans (time INTEGER PRIMARY KEY, milliseconds INTEGER NOT NULL, backlog INTEGER NOT NULL);
    CREATE TABLE counts (
        time INTEGER NOT NULL, stage TEXT NOT NULL,
        new INTEGER NOT NULL, changed INTEGER NOT NULL, duplicate INTEGER NOT NULL,
        stale INTEGER NOT NULL, rejected INTEGER NOT NULL,
        completed INTEGER NOT NULL, retried INTEGER NOT NULL, failed INTEGER NOT NULL,
        overtaken INTEGER NOT NULL, PRIMARY KEY (time, stage)) WITHOUT ROWID;
    CREATE TABLE baselines (subject TEXT PRIMARY KEY, share INTEGER NOT NULL) WITHOUT ROWID;
)",
                                        1};
constexpr double million = 1e6;

void visitCounts(storage::Database &database, std::int64_t first, std::int64_t last,
                 const std::function<void(const std::string &, const StageTotals &)> &visit)
{
    for (Rows row = database.query("SELECT * FROM counts WHERE time BETWEEN ? AND ?", first, last);
         row.next();) {
        StageTotals counts{{}, {row.integer(7), row.integer(8), row.integer(9), row.integer(10)}};
        for (int verdict = 0; verdict <= int(Verdict::DeadLettered); ++verdict)
            counts.judged[Verdict(verdict)] = row.integer(2 + verdict);
        visit(row.bytes(1), counts);
    }
}

Result<Totals> sumOf(storage::Database &database, std::int64_t first, std::int64_t last)
{
    Totals sum;
    WEIR_TRY(database.read([&] {
        visitCounts(database, first, last,
                    [&sum](const auto &stage, const auto &counts) { sum[stage] += counts; });
    }));
    return sum;
}

} // namespace

StageTotals &StageTotals::operator+=(const StageTotals &other)
{
    judged += other.judged;
    handled += other.handled;
    return *this;
}

Result<History> History::open(const std::string &path)
{
    History history;
    WEIR_ASSIGN(history.m_database,
                storage::Database::open(path, historyFormat, storage::Database::Check::HeaderOnly));
    return history;
}

Result<> History::add(const Entry &entry, const Alerts::Baselines &baselines) const
{
    const auto statements = [&] {
        m_database->run("REPLACE INTO spans VALUES (?, ?, ?)", toUnixMs(entry.end),
                        std::int64_t(1000 * entry.seconds), entry.backlog.value_or(-1));
        for (const auto &[stage, added] : entry.added) {
            const auto &[judged, handled] = added;
            if (judged.received() + handled.settled() + handled.retried == 0)
                continue;
            for (const std::int64_t time : {std::int64_t(0), toUnixMs(entry.end)})
                m_database->run(R"(
                    INSERT INTO counts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) ON CONFLICT DO UPDATE SET
                        new = new + ?3, changed = changed + ?4, duplicate = duplicate + ?5,
                        stale = stale + ?6, rejected = rejected + ?7, completed = completed + ?8,
                        retried = retried + ?9, failed = failed + ?10, overtaken = overtaken + ?11)",
                                time, stage, judged[Verdict::New], judged[Verdict::Changed],
                                judged[Verdict::Duplicate], judged[Verdict::Stale],
                                judged[Verdict::DeadLettered], handled.completed, handled.retried,
                                handled.deadLettered, handled.stale);
        }
        for (const auto &[subject, share] : baselines)
            m_database->run("REPLACE INTO baselines VALUES (?, ?)", subject,
                            std::int64_t(share * million));
        m_database->run("DELETE FROM spans WHERE time < ?", toUnixMs(entry.end - retention));
        m_database->run("DELETE FROM counts WHERE time BETWEEN 1 AND ?",
                        toUnixMs(entry.end - retention));
    };
    return m_database->write(statements, storage::Database::Durability::Lazy);
}

Result<Totals> History::totals() const
{
    return sumOf(*m_database, 0, 0);
}

Result<Totals> History::totalsSince(Timestamp time) const
{
    return sumOf(*m_database, std::max<std::int64_t>(toUnixMs(time), 1), INT64_MAX);
}

Result<Alerts::Baselines> History::baselines() const
{
    Alerts::Baselines all;
    WEIR_TRY(m_database->read([&] {
        for (Rows row = m_database->query("SELECT subject, share FROM baselines"); row.next();)
            all[row.bytes(0)] = double(row.integer(1)) / million;
    }));
    return all;
}

Result<std::vector<Timeline::Sample>> History::samplesSince(Timestamp time) const
{
    std::vector<Timeline::Sample> samples;
    WEIR_TRY(m_database->read([&] {
        for (Rows row = m_database->query("SELECT * FROM spans WHERE time >= ? ORDER BY time",
                                          toUnixMs(time));
             row.next();) {
            Timeline::Sample sample{fromUnixMs(row.integer(0)), double(row.integer(1)) / 1000,
                                    Tally()};
            const Timestamp start = sample.time - Milliseconds(row.integer(1));
            if (!samples.empty() && start - samples.back().time > std::chrono::seconds(2))
                samples.insert(samples.end(), {{samples.back().time + Milliseconds(1)}, {start}});
            sample.backlog = row.integer(2) < 0 ? std::nullopt : std::optional(row.integer(2));
            visitCounts(*m_database, row.integer(0), row.integer(0),
                        [&sample](const auto &, const StageTotals &counts) {
                            *sample.judged += counts.judged;
                            sample.handled += counts.handled;
                        });
            samples.push_back(std::move(sample));
        }
    }));
    if (!samples.empty())
        samples.push_back({samples.back().time + Milliseconds(1)});
    return samples;
}

} // namespace weir::metrics
