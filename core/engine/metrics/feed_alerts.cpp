#include "core/engine/metrics/feed_alerts.h"

#include "core/support/text.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <span>

namespace weir::metrics {
namespace {

using ledger::Arrival;
using std::chrono::days;
using std::chrono::hours;
using std::chrono::minutes;
using Arrivals = std::vector<Arrival>;

constexpr std::size_t leastHistory = 3;

template<typename T>
T medianOf(std::vector<T> values)
{
    std::ranges::sort(values);
    return values[(values.size() - 1) / 2];
}

std::string spanText(Milliseconds span)
{
    if (span >= days(2))
        return counted(std::chrono::round<days>(span).count(), "day");
    if (span >= hours(2))
        return counted(std::chrono::round<hours>(span).count(), "hour");
    if (span >= minutes(2))
        return counted(std::chrono::round<minutes>(span).count(), "minute");
    return counted(std::chrono::round<std::chrono::seconds>(span).count(), "second");
}

/// Without corrections that were sent between snapshots, and with what midnight has cut as one.
Arrivals regularFeeds(const Arrivals &arrivals)
{
    const auto recent = std::span(arrivals).first(std::min<std::size_t>(arrivals.size(), 10));
    const bool areSnapshots =
        2 * std::ranges::count(recent, true, &Arrival::isSnapshot) >= std::ssize(recent);
    Arrivals feeds;
    for (const Arrival &arrival : arrivals) {
        if (areSnapshots && !arrival.isSnapshot)
            continue;
        if (!feeds.empty() && !feeds.back().isMarked() && !arrival.isMarked()
            && feeds.back().first - arrival.last <= ledger::quietGap)
            feeds.back().absorb(arrival);
        else
            feeds.push_back(arrival);
    }
    return feeds;
}

/// The days of the week on which a feed is due.
class WorkingWeek
{
public:
    // A weekend is taken to be free until a feed comes on it. Another day must have been missed:
    // once beside the weekend, as the sender's zone may differ, and else twice.
    WorkingWeek(const Arrivals &feeds, Milliseconds period, std::chrono::seconds utcOffset)
        : m_offset(utcOffset)
    {
        if (period > hours(36) || feeds.empty())
            return;
        std::bitset<7> seen;
        for (const Arrival &feed : feeds) {
            for (std::int64_t day = dayOf(feed.last), oldest = std::max(dayOf(feed.first), day - 6);
                 day >= oldest; --day)
                seen.set(day % 7);
        }
        const std::int64_t first = dayOf(feeds.back().first);
        const std::int64_t last = dayOf(feeds.front().last);
        const int weekend = period >= hours(12) || last - first >= 2 ? 0 : 1;
        const std::array missesNeeded{1, 2, 2, 2, 1, weekend, weekend};
        for (int day = 0; day < 7; ++day) {
            const std::int64_t misses = (last + 7 - day) / 7 - (first + 7 - day) / 7;
            m_isFree[day] = !seen[day] && misses >= missesNeeded.at(day);
        }
    }

    Milliseconds between(Timestamp from, Timestamp to) const { return upTo(to) - upTo(from); }

private:
    /// From a Monday before 1970.
    Milliseconds sinceMonday(Timestamp time) const
    {
        return std::max(time.time_since_epoch(), Milliseconds(0)) + m_offset + days(3);
    }
    std::int64_t dayOf(Timestamp time) const { return sinceMonday(time) / days(1); }

    Milliseconds upTo(Timestamp time) const
    {
        const std::int64_t today = dayOf(time);
        std::int64_t worked = today / 7 * std::int64_t(7 - m_isFree.count());
        for (int day = 0; day < today % 7; ++day)
            worked += m_isFree[day] ? 0 : 1;
        return days(worked) + (m_isFree[today % 7] ? Milliseconds(0) : sinceMonday(time) % days(1));
    }

    std::chrono::seconds m_offset;
    std::bitset<7> m_isFree; ///< From Monday.
};

/// Empty unless the feed comes regularly.
std::optional<Milliseconds> usualWait(const Arrivals &feeds, std::chrono::seconds utcOffset)
{
    constexpr std::size_t mostStarts = 60;
    std::vector<Timestamp> starts; // Files that are sent one after another count once.
    for (std::size_t i = 0; i < feeds.size() && starts.size() < mostStarts; ++i) {
        if (i + 1 == feeds.size() || feeds[i].first - feeds[i + 1].last > std::chrono::seconds(30))
            starts.push_back(feeds[i].first);
    }
    if (starts.size() < leastHistory)
        return std::nullopt;
    std::vector<Milliseconds> gaps(starts.size() - 1);
    std::transform(starts.begin(), starts.end() - 1, starts.begin() + 1, gaps.begin(),
                   std::minus());
    const WorkingWeek week(feeds, medianOf(gaps), utcOffset);
    for (std::size_t i = 0; i < gaps.size(); ++i)
        gaps[i] = week.between(starts[i + 1], starts[i]);
    const Milliseconds usual = medianOf(gaps);
    const auto regular = std::ranges::count_if(
        gaps, [usual](Milliseconds gap) { return std::chrono::abs(gap - usual) <= usual / 4; });
    if (4 * regular < 3 * std::ssize(gaps))
        return std::nullopt;
    // A pause that has come twice, such as the night, is usual too.
    std::ranges::sort(gaps, std::greater());
    return std::max(usual, gaps[1]);
}

std::string lateness(const FeedFacts &facts, const Arrivals &feeds, int slackPercent)
{
    const bool isLearnt = facts.every == Milliseconds(0);
    const std::optional<Milliseconds> wait =
        isLearnt ? usualWait(feeds, facts.utcOffset) : facts.every;
    if (!wait)
        return {};
    const Milliseconds leastSlack =
        isLearnt ? minutes(10) : std::min<Milliseconds>(*wait, minutes(1));
    const Timestamp last = feeds.empty() ? facts.watchedSince : feeds.front().last;
    if (WorkingWeek(feeds, *wait, facts.utcOffset).between(last, facts.judgedUpTo)
        <= *wait + std::max(*wait * slackPercent / 100, leastSlack))
        return {};
    return fmt::format("is late: it {} at most {} after the one before, and {} {}.",
                       isLearnt ? "usually comes" : "should come", spanText(*wait),
                       feeds.empty() ? "has not arrived since" : "last arrived at", isoText(last));
}

std::int64_t sizeOfFeed(const Arrival &feed)
{
    return std::max(feed.size, feed.rows() + (feed.isSnapshot ? 0 : feed.deleted));
}

std::string smallness(const FeedFacts &facts, std::span<const Arrival> feeds, int percent)
{
    constexpr std::size_t mostCompared = 14;
    constexpr std::int64_t leastUsualSize = 10;
    const auto isQuiet = [&](const Arrival &feed) {
        return facts.judgedUpTo - feed.last > ledger::quietGap;
    };
    // While one is still arriving, the word on the one before it stands.
    const auto isOpen = [](const Arrival &feed) {
        return feed.size == 0 || feed.deletions == dedupe::Snapshot::State::Arriving;
    };
    while (!feeds.empty() && isOpen(feeds.front()) && !isQuiet(feeds.front()))
        feeds = feeds.subspan(1);
    if (feeds.empty())
        return {};
    const Arrival &last = feeds.front();
    if (last.isSnapshot && isOpen(last))
        return fmt::format("was cut short: its snapshot of {} has {}{}, and deletes nothing.",
                           isoText(last.first), counted(last.rows(), "row"),
                           last.size > 0 ? " of " + grouped(last.size) : " and no end");
    std::vector<std::int64_t> sizes(std::min(feeds.size() - 1, mostCompared));
    std::ranges::transform(feeds.subspan(1, sizes.size()), sizes.begin(), sizeOfFeed);
    if (sizes.size() < leastHistory)
        return {};
    const std::int64_t usual = medianOf(sizes);
    const auto isSmall = [&](std::int64_t size) { return 100 * size < percent * usual; };
    // Small feeds are ordinary where they have come and gone before, as at weekends.
    const auto lastFull = std::ranges::find_if_not(sizes, isSmall);
    if (usual < leastUsualSize || !isSmall(sizeOfFeed(last))
        || std::count_if(lastFull, sizes.end(), isSmall) >= 2)
        return {};
    return fmt::format("is small: that of {} has {}, and it usually has {}.", isoText(last.first),
                       counted(sizeOfFeed(last), "row"), grouped(usual));
}

std::string heldDeletions(const Arrivals &arrivals, int leastKeys)
{
    const auto held = std::ranges::find_if(arrivals, &Arrival::holdsDeletions);
    if (held == arrivals.end() || held->gone < leastKeys)
        return {};
    return fmt::format("would delete {} of {}. Approve or refuse that on the Feeds page, or with "
                       "weirctl deletions.",
                       grouped(held->gone), counted(held->keys, "key"));
}

} // namespace

std::vector<Alert> feedAlerts(const FeedFacts &facts, const project::AlertSettings &settings)
{
    const std::string process = oneLine(facts.process, 100);
    std::vector<Alert> alerts;
    const auto add = [&](const char *kind, const std::string &trouble) {
        if (!trouble.empty())
            alerts.push_back({kind, facts.stage + '/' + process,
                              fmt::format("The feed {} {}", process, trouble)});
    };
    const Arrivals feeds = regularFeeds(facts.arrivals);
    if (settings.deletionsHeld > 0)
        add("deletions_held", heldDeletions(facts.arrivals, settings.deletionsHeld));
    if (settings.feedLate > 0)
        add("feed_late", lateness(facts, feeds, settings.feedLate));
    if (settings.feedSmall > 0)
        add("feed_small", smallness(facts, feeds, settings.feedSmall));
    return alerts;
}

} // namespace weir::metrics
