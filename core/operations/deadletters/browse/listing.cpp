// How a Cache answers a query.
#include "core/operations/deadletters/browse/block_file.h"
#include "core/support/threads/worker.h"

#include <algorithm>
#include <list>
#include <thread>

namespace weir::deadletters {
namespace {

/// One thread's part of a search.
struct Sifting
{
    SequenceRange range;
    Sieve sieve;
    std::vector<std::int64_t> found;
    Result<> outcome;
};

bool isNamedBy(const Query &query, std::int64_t sequence)
{
    return query.sequences.empty() || query.sequences.contains(sequence);
}

Result<bool> passes(const CachedLetter &letter, const Query &query, Sieve &sieve)
{
    if (query.where) {
        const Result<Message> envelope = Message::parse(letter.envelope);
        Result<bool> selected = envelope ? sieve.filterSelects(*envelope) : false;
        if (!selected || !*selected)
            return selected;
    }
    return query.contains.empty() || letter.contains(query.contains);
}

void sift(BlockFile &file, const Query &query, Sifting &part, const std::stop_token &stop)
{
    const auto visit = [&](const Block &block) {
        for (const CachedLetter &letter : block.letters) {
            if (!part.range.contains(letter.sequence) || !isNamedBy(query, letter.sequence))
                continue;
            const Result<bool> selected = passes(letter, query, part.sieve);
            if (!selected)
                part.outcome = Failure(selected.error());
            if (!selected || stop.stop_requested())
                return false;
            if (*selected)
                part.found.push_back(letter.sequence);
        }
        return true;
    };
    const auto parts = query.contains.empty() ? BlockFile::Parts::Envelopes : BlockFile::Parts::All;
    if (const Result<> read = file.read([&] { file.forEach(part.range, parts, visit); }); !read)
        part.outcome = read;
}

/// A large file is shared out among threads. The first part then has what all of them found.
Result<Sifting> siftAll(BlockFile &file, const Query &query, const std::stop_token &stop)
{
    constexpr std::size_t mostThreads = 4;
    constexpr std::size_t leastBlocksEach = 8;
    WEIR_ASSIGN(const std::vector<std::int64_t> ends, file.ends(query.range()));
    const std::size_t count = std::clamp<std::size_t>(
        std::min<std::size_t>(ends.size() / leastBlocksEach, std::thread::hardware_concurrency()),
        1, mostThreads);
    std::vector<Sifting> parts(count, {query.range(), Sieve({.where = query.where})});
    for (std::size_t i = 1; i < count; ++i) {
        parts[i - 1].range.last = ends[i * ends.size() / count - 1];
        parts[i].range.first = parts[i - 1].range.last + 1;
    }
    std::list<Worker> workers;
    for (Sifting &part : std::span(parts).subspan(1)) {
        workers.emplace_back("search", [&, own = &part](const std::stop_token &) {
            if (const auto ownFile = BlockFile::open(file.path()))
                sift(**ownFile, query, *own, stop);
            else
                own->outcome = Failure(ownFile.error());
        });
    }
    Sifting &all = parts.front();
    sift(file, query, all, stop);
    workers.clear();
    WEIR_TRY(all.outcome);
    for (const Sifting &part : std::span(parts).subspan(1)) {
        WEIR_TRY(part.outcome);
        all.found.insert(all.found.end(), part.found.begin(), part.found.end());
        all.sieve.merge(part.sieve);
    }
    return std::move(all);
}

/// From the oldest to the newest time of a listing.
struct TimeSpan
{
    std::int64_t oldest = INT64_MAX;
    std::int64_t newest = 0;

    void include(std::int64_t enqueuedMs)
    {
        oldest = enqueuedMs > 0 ? std::min(oldest, enqueuedMs) : oldest;
        newest = std::max(newest, enqueuedMs);
    }
};

void addToGroup(Group &group, const CachedLetter &letter, TimeSpan span)
{
    group.sequences.push_back(letter.sequence);
    if (letter.enqueuedMs <= 0) // Not every bus notes the time.
        return;
    const Timestamp time = fromUnixMs(letter.enqueuedMs);
    group.first = group.hasTimes() ? std::min(group.first, time) : time;
    group.last = std::max(group.last, time);
    ++group.timeline[(letter.enqueuedMs - span.oldest) * std::ssize(group.timeline)
                     / (span.newest - span.oldest + 1)];
}

std::vector<Group> groupsOf(BlockFile &file, const std::vector<std::int64_t> &sequences,
                            TimeSpan span)
{
    std::vector<Group> groups;
    if (sequences.empty())
        return groups;
    std::map<Cause, std::size_t> numbers;
    auto next = sequences.begin();
    const auto visit = [&](const Block &block) {
        std::vector<std::optional<std::size_t>> own(block.causes.size());
        for (const CachedLetter &letter : block.letters) {
            if (next == sequences.end() || *next != letter.sequence)
                continue;
            ++next;
            std::optional<std::size_t> &number = own[letter.cause];
            if (!number)
                number =
                    numbers.try_emplace(block.causes[letter.cause], groups.size()).first->second;
            if (number == groups.size())
                groups.push_back({block.causes[letter.cause]});
            addToGroup(groups[*number], letter, span);
        }
        return true;
    };
    file.forEach({sequences.front(), sequences.back()}, BlockFile::Parts::Entries, visit);
    std::ranges::stable_sort(groups, std::greater(),
                             [](const Group &group) { return group.sequences.size(); });
    return groups;
}

} // namespace

Result<Listing> Cache::list(const Query &query, const std::stop_token &stop) const
{
    Listing listing;
    std::optional<std::vector<std::int64_t>> found;
    if (query.where || !query.contains.empty()) {
        WEIR_ASSIGN(Sifting sifted, siftAll(*m_file, query, stop));
        found = std::move(sifted.found);
        listing.hints = sifted.sieve.hints();
    }
    WEIR_TRY(unlessStopped(stop));
    // A scan may have changed the file since the search, so what that found is looked up again.
    auto next = found ? found->cbegin() : std::vector<std::int64_t>::const_iterator();
    const auto isListed = [&](std::int64_t sequence) {
        if (!found)
            return isNamedBy(query, sequence);
        while (next != found->cend() && *next < sequence)
            ++next;
        return next != found->cend() && *next == sequence;
    };
    TimeSpan span;
    const auto take = [&](const Block &block) {
        for (const CachedLetter &letter : block.letters) {
            if (isListed(letter.sequence)) {
                listing.sequences.push_back(letter.sequence);
                span.include(letter.enqueuedMs);
            }
        }
        return !stop.stop_requested();
    };
    WEIR_TRY(m_file->read([&] {
        m_file->describe(listing);
        listing.sequences.reserve(found                     ? found->size()
                                  : query.sequences.empty() ? std::size_t(listing.cached)
                                                            : query.sequences.size());
        m_file->forEach(query.range(), BlockFile::Parts::Entries, take);
        listing.groups = groupsOf(*m_file, listing.sequences, span);
    }));
    WEIR_TRY(unlessStopped(stop));
    return listing;
}

} // namespace weir::deadletters
