// Digests and durable verdicts on one thread, with no bus.

#include "core/engine/dedupe/census.h"
#include "core/engine/dedupe/comparison.h"
#include "core/engine/dedupe/stage/dedupe_pipeline.h"
#include "core/engine/dedupe/state_store.h"
#include "core/support/text.h"
#include "tests/bench/bench.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <QCoreApplication>
#include <QFileInfo>

namespace weir::testing {
namespace {

using Compare = project::DedupeSettings::Compare;

// What a busy stage gives its store at once.
constexpr std::int64_t groupSize =
    engine::DedupePipeline::batchSize * engine::DedupePipeline::batchesInFlight / 2;

class Court
{
public:
    Court(std::int64_t keys, Compare compare) : m_keys(keys), m_comparison({.compare = compare})
    {
        reopen();
        m_firstDayRate = judgeNextDay();
    }

    double firstDayRate() const { return m_firstDayRate; }

    /// Gives the rate. Making the feed is not timed.
    double judgeNextDay()
    {
        // Every key has its turn, and each tenth of them changes.
        const std::array<std::vector<Message::Body>, 2> bodies = {bodiesFor(0), bodiesFor(m_day)};
        SteadyClock::duration spent{};
        std::int64_t forwarded = 0;
        for (std::int64_t first = 0; first < m_keys; first += groupSize) {
            std::vector<dedupe::Case> group;
            for (std::int64_t row = first; row < std::min(first + groupSize, m_keys); ++row)
                group.push_back({{"Bench", keyFor(row)}, {m_day + 1, row}});

            const auto start = SteadyClock::now();
            for (dedupe::Case &current : group) {
                const auto row = std::size_t(current.position.sequence);
                current.content = m_comparison.digestOf(
                    bodies[row % 10 == 0 ? 1 : 0][row % bodies[0].size()], m_store->seed());
            }
            must(m_store->judge(group, nullptr));
            must(m_store->confirm(group));
            spent += SteadyClock::now() - start;
            forwarded +=
                std::ranges::count_if(group, dedupe::goesOutAsChanged, &dedupe::Case::verdict);
        }
        if (forwarded != (m_day++ == 0 ? m_keys : m_keys / 10))
            giveUp(fmt::format("wrong verdicts: {} changed", forwarded));
        return double(m_keys) / toSeconds(spent);
    }

    /// Judges a snapshot that lacks every twentieth key, and gives the seconds to find those.
    double findDeletions()
    {
        const dedupe::Snapshot snapshot{
            .process = "Bench", .id = std::to_string(++m_day), .start = {m_day, 0}, .size = m_keys};
        for (std::int64_t first = 0; first < m_keys; first += groupSize) {
            std::vector<dedupe::Case> group;
            for (std::int64_t row = first; row < std::min(first + groupSize, m_keys); ++row) {
                if (row % 20 != 0)
                    group.push_back({.key = {"Bench", keyFor(row)},
                                     .position = {m_day, row},
                                     .content = Digest::of("same"),
                                     .feed = {snapshot.id, true}});
            }
            must(m_store->judge(group, nullptr));
        }
        const auto start = SteadyClock::now();
        const dedupe::Census census = must(dedupe::Census::take(*m_store, snapshot));
        if (std::ssize(census.gone) != m_keys / 20 || census.rows != m_keys - m_keys / 20)
            giveUp(fmt::format("wrong census: {} gone", census.gone.size()));
        return toSeconds(SteadyClock::now() - start);
    }

    /// Gives the seconds until it is ready.
    double reopen()
    {
        m_store.reset();
        const auto start = SteadyClock::now();
        m_store = must(dedupe::StateStore::open(m_path, {m_comparison.signature(), false}));
        return toSeconds(SteadyClock::now() - start);
    }

    qint64 fileMegabytes() const { return QFileInfo(QString::fromStdString(m_path)).size() >> 20; }

private:
    static std::vector<Message::Body> bodiesFor(int day)
    {
        std::vector<Message::Body> bodies;
        for (std::int64_t row = 0; row < 1000; ++row)
            bodies.push_back({bodyFor(row, day)});
        return bodies;
    }

    Scratch m_folder;
    std::string m_path = m_folder.path("state.sqlite");
    std::int64_t m_keys;
    dedupe::Comparison m_comparison;
    std::unique_ptr<dedupe::StateStore> m_store;
    int m_day = 0;
    double m_firstDayRate = 0;
};

double medianRateOf(Court &court)
{
    return repeated([&court] { return Measurement{court.judgeNextDay()}; }).rate;
}

} // namespace

void benchmarkDeletions()
{
    Court court(1'000'000, Compare::Bytes);
    fmt::print("deletions, 50,000 among 1 million keys: found in {:.2f} s\n",
               median({court.findDeletions(), court.findDeletions(), court.findDeletions()}));
}

void benchmarkVerdicts()
{
    double plain = 0;
    for (const Compare compare : {Compare::Bytes, Compare::Json}) {
        Court court(1'000'000, compare);
        const double rate = medianRateOf(court);
        plain = compare == Compare::Bytes ? rate : plain;
        fmt::print("verdicts, 1 million keys, {}: {} ({:.2f} of bytes); all new {}\n",
                   compare == Compare::Bytes ? "bytes" : "json", rateText(rate), rate / plain,
                   rateText(court.firstDayRate()));
    }
    Court large(10'000'000, Compare::Bytes);
    const double rate = medianRateOf(large);
    const double ready = median({large.reopen(), large.reopen(), large.reopen()});
    fmt::print(
        "verdicts, 10 million keys: {} ({:.2f} of 1 million); all new {}; ready in {:.1f} s, "
        "peak {} MB, file {} MB\n",
        rateText(rate), rate / plain, rateText(large.firstDayRate()), ready,
        peakMegabytesOf(QCoreApplication::applicationPid()), large.fileMegabytes());
}

} // namespace weir::testing
