#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace weir::dedupe {

/// Sequence numbers, kept as runs of consecutive ones.
class SequenceSet
{
public:
    struct Run
    {
        std::int64_t first = 0;
        std::int64_t last = 0;
    };

    void add(Run run);
    void add(std::int64_t sequence) { add({sequence, sequence}); }
    void add(const SequenceSet &other);
    /// Gives whether it was there.
    bool remove(std::int64_t sequence);

    bool operator==(const SequenceSet &) const = default;
    bool isEmpty() const { return m_runs.empty(); }
    bool contains(std::int64_t sequence) const
    {
        return highestIn({sequence, sequence}).has_value();
    }
    std::int64_t lowest() const { return m_runs.begin()->first; }
    std::optional<std::int64_t> highestIn(Run range) const;
    SequenceSet missingFrom(Run range) const;
    /// The lowest number that is missing between two runs of one partition.
    std::optional<std::int64_t> firstGap() const;
    /// For each partition, from its start to its highest number.
    std::map<std::int64_t, Run> partitions() const;
    static Run partitionOf(std::int64_t sequence);

    /// Each number is the distance from the one before, which keeps thousands of runs small.
    std::string encode() const;
    static SequenceSet decode(const std::string &text);

private:
    std::map<std::int64_t, std::int64_t> m_runs; ///< From the first number to the last.
};

} // namespace weir::dedupe
