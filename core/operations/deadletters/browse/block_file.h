#pragma once

#include "core/operations/deadletters/browse/block.h"
#include "core/operations/deadletters/browse/cache.h"
#include "core/support/storage/database.h"

namespace weir::deadletters {

/// The file of a cache: a row for each block, since one for each letter would cost more than the
/// bus takes to give it. Blocks never overlap. One thread at a time.
class BlockFile
{
public:
    enum class Parts { Entries, Envelopes, All };

    static Result<std::unique_ptr<BlockFile>> open(const std::string &path);

    const std::string &path() const { return m_path; }

    Result<> noteScan(Timestamp began, bool isComplete);
    /// Afterwards the range holds just these. One that it holds already is not written again.
    Result<> replace(SequenceRange range, std::span<const BlockDraft> drafts);
    Result<> remove(std::span<const std::int64_t> sequences);
    /// The last number of each block that ends in the range.
    Result<std::vector<std::int64_t>> ends(SequenceRange range);

    /// The two calls below belong inside, where they see one state of the file.
    Result<> read(const std::function<void()> &reading) { return m_database->read(reading); }
    /// Fills in the number of letters, and what is known of the last scan.
    void describe(Listing &listing);
    /// Each block that reaches into the range, whole, until `visit` gives false.
    void forEach(SequenceRange range, Parts parts, const std::function<bool(const Block &)> &visit);

private:
    void insert(const BlockDraft &draft);
    void erase(std::int64_t last);
    /// Makes a block of each run of letters that `runOf` gives the same number. 0 drops a letter.
    void rewrite(std::int64_t last, const std::function<int(std::int64_t)> &runOf);

    std::string m_path;
    std::unique_ptr<storage::Database> m_database;
};

} // namespace weir::deadletters
