#include "core/engine/dedupe/sequence_set.h"

#include "core/bus/dialect/partition.h"

#include <algorithm>
#include <sstream>

namespace weir::dedupe {

using dialect::partitionIdOf;

void SequenceSet::add(Run run)
{
    auto next = m_runs.upper_bound(run.first);
    const bool extends = next != m_runs.begin() && std::prev(next)->second >= run.first - 1;
    const auto own = extends ? std::prev(next) : m_runs.emplace_hint(next, run.first, run.last);
    own->second = std::max(own->second, run.last);
    for (; next != m_runs.end() && next->first - 1 <= own->second; next = m_runs.erase(next))
        own->second = std::max(own->second, next->second);
}

void SequenceSet::add(const SequenceSet &other)
{
    for (const auto &[first, last] : other.m_runs)
        add({first, last});
}

bool SequenceSet::remove(std::int64_t sequence)
{
    if (!contains(sequence))
        return false;
    const auto run = std::prev(m_runs.upper_bound(sequence));
    if (sequence < run->second)
        m_runs.emplace(sequence + 1, run->second);
    if (sequence == run->first)
        m_runs.erase(run);
    else
        run->second = sequence - 1;
    return true;
}

std::optional<std::int64_t> SequenceSet::highestIn(Run range) const
{
    const auto next = m_runs.upper_bound(range.last);
    if (next == m_runs.begin() || std::prev(next)->second < range.first)
        return std::nullopt;
    return std::min(std::prev(next)->second, range.last);
}

SequenceSet SequenceSet::missingFrom(Run range) const
{
    SequenceSet missing;
    auto run = m_runs.upper_bound(range.first);
    if (run != m_runs.begin())
        range.first = std::max(range.first, std::prev(run)->second + 1);
    for (; run != m_runs.end() && run->first <= range.last; ++run) {
        missing.add({range.first, run->first - 1});
        range.first = run->second + 1;
    }
    if (range.first <= range.last)
        missing.add(range);
    return missing;
}

std::optional<std::int64_t> SequenceSet::firstGap() const
{
    const auto before = std::ranges::adjacent_find(m_runs, [](const auto &a, const auto &b) {
        return partitionIdOf(a.second) == partitionIdOf(b.first);
    });
    return before == m_runs.end() ? std::nullopt : std::optional(before->second + 1);
}

std::map<std::int64_t, SequenceSet::Run> SequenceSet::partitions() const
{
    std::map<std::int64_t, Run> spans;
    for (const auto &[first, last] : m_runs)
        spans[partitionIdOf(last)] = {partitionOf(last).first, last};
    return spans;
}

SequenceSet::Run SequenceSet::partitionOf(std::int64_t sequence)
{
    const std::int64_t start = dialect::startOfPartition(partitionIdOf(sequence));
    return {start, start + (dialect::startOfPartition(1) - 1)};
}

std::string SequenceSet::encode() const
{
    std::string text;
    std::int64_t before = 0;
    for (const auto &[first, last] : m_runs) {
        text += std::to_string(first - before) + ' ' + std::to_string(last - first) + ' ';
        before = last;
    }
    return text;
}

SequenceSet SequenceSet::decode(const std::string &text)
{
    SequenceSet set;
    std::istringstream numbers(text);
    constexpr std::int64_t most = std::int64_t(1) << 62;
    for (std::int64_t last = 0, gap = 0, length = 0; numbers >> gap >> length;
         last += gap + length) {
        if (gap < 0 || length < 0 || gap > most - last || length > most - last - gap)
            break;
        set.add({last + gap, last + gap + length});
    }
    return set;
}

} // namespace weir::dedupe
