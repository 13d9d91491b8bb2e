#include "core/operations/deadletters/browse/cache.h"

#include "core/bus/dialect/names.h"
#include "core/operations/deadletters/browse/block_file.h"
#include "core/operations/deadletters/history/team_view.h"
#include "core/project/workspace/looking.h"
#include "core/support/digest.h"
#include "core/support/text.h"
#include "core/support/threads/serial_executor.h"

#include <QFile>

namespace weir::deadletters {
namespace {

/// Puts a scan's letters into blocks, and writes those on a thread of its own while the scan goes
/// on. It holds two batches at most.
class ScanWriter
{
public:
    /// `ends` are those of the blocks that the file has.
    ScanWriter(BlockFile &file, SequenceRange range, std::vector<std::int64_t> ends)
        : m_file(file), m_range(range), m_ends(std::move(ends))
    {
        if (!m_ends.empty())
            m_ends.pop_back(); // Arrivals should fill the last one up.
    }

    /// Gives whether a block was finished.
    Result<bool> add(Message &letter)
    {
        constexpr std::size_t blockBytes = 512 << 10;
        const bool isCrowded = m_draft.count() > 0 && m_draft.bytes() + letter.size() > blockBytes;
        if (isCrowded)
            WEIR_TRY(finishBlock());
        m_draft.add(letter);
        // Ending where the old block did keeps one change from shifting all the later blocks.
        if (m_draft.count() < dialect::limit::peekPage && m_draft.bytes() < blockBytes
            && !std::ranges::binary_search(m_ends, m_draft.last()))
            return isCrowded;
        WEIR_TRY(finishBlock());
        return true;
    }

    /// Writes the finished blocks. After a whole scan, the file then has nothing else in the range.
    Result<> finish(bool isWhole)
    {
        if (isWhole && m_draft.count() > 0)
            m_batch.push_back(std::move(m_draft));
        WEIR_TRY(m_written.result());
        if (!isWhole && m_batch.empty())
            return {};
        return m_file.replace({m_range.first, isWhole ? m_range.last : m_batch.back().last()},
                              m_batch);
    }

private:
    Result<> finishBlock()
    {
        constexpr std::size_t batchBytes = 2 << 20;
        constexpr std::size_t mostBytes = 10 << 20; // The writer pauses for SQLite's checkpoints.
        constexpr Milliseconds longestDelay(50);
        m_batchBytes += m_batch.emplace_back(std::exchange(m_draft, {})).bytes();
        const bool isDue = m_batchBytes >= batchBytes || SteadyClock::now() >= m_dueAt;
        if (m_batchBytes < mostBytes && !(isDue && m_written.ready()))
            return {};
        WEIR_TRY(m_written.result());
        const SequenceRange range{m_range.first, m_batch.back().last()};
        m_range.first = range.last == INT64_MAX ? range.last : range.last + 1;
        m_batchBytes = 0;
        // The first rows are there to be shown when the scan first reports.
        if (std::exchange(m_dueAt, SteadyClock::now() + longestDelay) == SteadyClock::time_point())
            return m_file.replace(range, std::exchange(m_batch, {}));
        if (!m_thread)
            m_thread.emplace("cache");
        m_written = m_thread->start([&file = m_file, range, batch = std::exchange(m_batch, {})] {
            return file.replace(range, batch);
        });
        return {};
    }

    BlockFile &m_file;
    SequenceRange m_range; ///< What is still to be written.
    std::vector<std::int64_t> m_ends;
    BlockDraft m_draft;
    std::vector<BlockDraft> m_batch;
    std::size_t m_batchBytes = 0;
    SteadyClock::time_point m_dueAt;
    Future<> m_written = Future<>::of({});
    std::optional<SerialExecutor> m_thread;
};

} // namespace

Result<Cache> Cache::open(const workspace::Workspace &workspace, const dialect::Address &queue,
                          bus::Purpose purpose)
{
    const std::string name = "@cache-" + toHex(Digest::of(caseFolded(queue.text())).view());
    // An earlier Weir kept a row for each letter. A scan is quicker than a migration of those.
    WEIR_ASSIGN(const std::string earlier, workspace.statePath(name));
    for (const char *ending : {"-wal", "-shm", ""})
        QFile::remove(QString::fromStdString(earlier + ending));
    WEIR_ASSIGN(const std::string path, workspace.statePath(name + "-blocks"));
    Cache cache;
    cache.m_workspace = &workspace;
    cache.m_address = queue.text();
    cache.m_purpose = purpose;
    WEIR_ASSIGN(cache.m_file, BlockFile::open(path));
    return cache;
}

Result<> Cache::scan(const std::function<void(std::int64_t)> &progress, const std::stop_token &stop,
                     SequenceRange range) const
{
    const auto note = [this, isWhole = range.first == 0 && range.last == INT64_MAX,
                       began = now()](bool isComplete) {
        return isWhole ? m_file->noteScan(began, isComplete) : Result<>();
    };
    WEIR_ASSIGN(std::vector<std::int64_t> ends, m_file->ends(range));
    ScanWriter writer(*m_file, range, std::move(ends));
    std::int64_t seen = 0;
    const auto store = [&](Message &letter) -> Result<> {
        if (seen == maxLetters)
            return fail(ErrorKind::TooLarge, "A scan holds the oldest {} only.",
                        counted(maxLetters, "message"));
        if (seen++ == 0)
            WEIR_TRY(note(false));
        WEIR_ASSIGN(const bool hasFinishedBlock, writer.add(letter));
        if (hasFinishedBlock)
            progress(seen);
        return {};
    };
    Result<> stored;
    const auto visit = [&](Message &letter) {
        const std::int64_t sequence = range.last == INT64_MAX ? 0 : positionOf(letter).sequence;
        if (sequence <= range.last)
            stored = store(letter);
        return stored && sequence < range.last;
    };
    const Result<> peeked = workspace::peek(*m_workspace, m_address, range.mostMessages(), visit,
                                            stop, range.first, m_purpose);
    Result<> outcome = peeked ? stored : peeked;
    if (!outcome && outcome.error().kind != ErrorKind::TooLarge) { // That is a partial scan.
        if (stored)
            WEIR_TRY(writer.finish(false));
        if (peeked || !m_workspace->capabilities().scans || stop.stop_requested())
            return outcome;
        // Here a look needs the queue to itself, and another desk's job may have it.
        return Failure(TeamView::read(*m_workspace, TeamView::Scope::WithJobs, stop)
                           .explained(peeked.error(), dialect::Address::parse(m_address)));
    }
    WEIR_TRY(writer.finish(true));
    WEIR_TRY(note(outcome.has_value()));
    progress(seen);
    return outcome;
}

Result<> Cache::read(std::span<const std::int64_t> sequences, const Visitor &visit) const
{
    Result<> outcome;
    auto next = sequences.begin();
    const auto readFrom = [&](const Block &block) {
        const auto &letters = block.letters;
        for (; outcome && next != sequences.end() && !letters.empty()
               && *next >= letters.front().sequence && *next <= letters.back().sequence;
             ++next) {
            const auto cached =
                std::ranges::lower_bound(letters, *next, {}, &CachedLetter::sequence);
            if (cached == letters.end() || cached->sequence != *next)
                continue;
            Result<Message> letter = cached->message();
            outcome = letter ? visit(*letter) : Failure(letter.error());
        }
        return false;
    };
    WEIR_TRY(m_file->read([&] {
        while (outcome && next != sequences.end()) {
            const auto first = next;
            m_file->forEach({*next, *next}, BlockFile::Parts::All, readFrom);
            next += next == first ? 1 : 0;
        }
    }));
    return outcome;
}

Result<> Cache::remove(std::span<const std::int64_t> sequences) const
{
    return m_file->remove(sequences);
}

} // namespace weir::deadletters
