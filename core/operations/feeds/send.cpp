#include "core/operations/feeds/send.h"

#include "core/bus/dialect/partition.h"
#include "core/engine/dedupe/keys/withdrawals.h"
#include "core/operations/feeds/publisher.h"
#include "core/support/text.h"

#include <algorithm>
#include <unordered_set>

namespace weir::feeds {
namespace {

/// Notices what is allowed in a feed, but often comes from a wrong key field.
class Oddities
{
public:
    void observe(const Origin &origin)
    {
        // A column that is no key repeats itself long before this.
        constexpr std::size_t keysRemembered = 200'000;
        const files::Record *record = origin.record;
        if (!record)
            return;
        if (std::exchange(m_file, &origin.file) != &origin.file)
            m_keysOfFile.clear();
        if (record->titleLines > 0 && m_firstTitle.empty())
            m_firstTitle =
                fmt::format("{}: line {} was taken as the header, and what is above it as a title.",
                            origin.file.name, record->titleLines + 1);

        const std::size_t hash = std::hash<std::string>()(record->key);
        if (m_keysOfFile.contains(hash)) {
            if (m_repeats++ == 0)
                m_firstRepeat =
                    fmt::format("{}, line {}: the key '{}' comes again", origin.file.name,
                                record->line, oneLine(record->key, 60));
        } else if (m_keysOfFile.size() < keysRemembered) {
            m_keysOfFile.insert(hash);
        }
    }

    std::vector<std::string> warnings() const
    {
        std::vector<std::string> warnings;
        if (!m_firstTitle.empty())
            warnings.push_back(m_firstTitle);
        if (m_repeats > 0)
            warnings.push_back(fmt::format(
                "{} ({} in all). Records with one key count as changes of each other; is this "
                "the right key field?",
                m_firstRepeat, counted(m_repeats, "repeat")));
        return warnings;
    }

private:
    const FeedFile *m_file = nullptr;
    std::unordered_set<std::size_t> m_keysOfFile; ///< Hashes.
    std::int64_t m_repeats = 0;
    std::string m_firstRepeat;
    std::string m_firstTitle;
};

void giveSession(Message &message, const Feed &feed, bool isNeeded)
{
    const bool usesBuckets = feed.session.empty() && (feed.sessionBuckets || isNeeded);
    const std::string id =
        usesBuckets
            ? dialect::bucketOf(message, feed.sessionBuckets.value_or(dialect::usualBuckets))
            : feed.session;
    if (!id.empty())
        message.setField(Message::Field::GroupId, Value::text(id));
}

Result<> publishAll(const CheckedFeed &checked, bool needsSessions, Publisher &publisher,
                    const Progress &progress, const std::stop_token &stop)
{
    WEIR_ASSIGN(const std::vector<FeedFile> files, filesOf(checked.feed));
    if (files != checked.files)
        return fail(ErrorKind::BadInput,
                    "The files have changed since they were checked. Nothing was sent.");
    Result<> published;
    Result<> read =
        readMessages(checked.feed, files, [&](Message &message, const Origin &) -> Result<> {
            WEIR_TRY(unlessStopped(stop));
            progress(publisher.accepted(), checked.messages);
            giveSession(message, checked.feed, needsSessions);
            published = publisher.publish(std::move(message));
            return published;
        });
    WEIR_TRY(published);
    WEIR_TRY(publisher.flush()); // Also after a stop, so that the count of sent messages is exact.
    return read;
}

Result<> tellStages(const CheckedFeed &checked, const workspace::Workspace &workspace,
                    const std::string &entity, const std::stop_token &stop)
{
    constexpr int keysAtOnce = 10'000;
    keys::Withdrawals withdrawals(workspace, stop);
    if (checked.feed.keyField.empty() || !withdrawals.isBehindAStage({entity}))
        return {};
    WEIR_TRY(workspace.checkWritable());
    int count = 0;
    const auto add = [&](Message &message, const Origin &) -> Result<> {
        WEIR_TRY(withdrawals.add(message, {{entity}}));
        return ++count % keysAtOnce == 0 ? withdrawals.send() : unlessStopped(stop);
    };
    WEIR_TRY(readMessages(checked.feed, checked.files, add));
    return withdrawals.send();
}

} // namespace

Result<CheckedFeed> check(const Feed &feed, const Progress &progress, const std::stop_token &stop)
{
    CheckedFeed checked{feed};
    WEIR_ASSIGN(checked.files, filesOf(feed));
    std::int64_t totalBytes = 0;
    for (const FeedFile &file : checked.files)
        totalBytes += file.size;
    Oddities oddities;
    WEIR_TRY(readMessages(feed, checked.files, [&](Message &message, const Origin &origin) {
        oddities.observe(origin);
        ++checked.messages;
        if (checked.sample.size() < CheckedFeed::sampleSize)
            checked.sample.push_back(std::move(message));
        progress(origin.bytesRead, totalBytes);
        return unlessStopped(stop);
    }));
    checked.warnings = oddities.warnings();
    return checked;
}

std::vector<std::string> warningsFor(const CheckedFeed &checked, const project::Project &project,
                                     const std::string &entity)
{
    std::vector<std::string> warnings = checked.warnings;
    const auto readsEntity = [&](const project::DedupeSettings &stage) {
        return equalIgnoringCase(stage.from, entity);
    };
    if (checked.feed.keyField.empty() && std::ranges::any_of(project.dedupeStages, readsEntity))
        warnings.push_back(fmt::format(
            "A dedupe stage reads {}, and dead-letters messages without a process and a key.",
            entity));
    return warnings;
}

SendReport send(const CheckedFeed &checked, const workspace::Workspace &workspace,
                const std::string &entity, const Progress &progress, const std::stop_token &stop)
{
    Publisher publisher(workspace, entity, stop);
    // Before, in case it never gets to the end, and after, in case a feed has passed in between.
    const auto tell = [&] { return tellStages(checked, workspace, entity, stop); };
    const auto publish = [&] {
        return publishAll(checked, workspace.settingsOf(entity, stop).requiresSession, publisher,
                          progress, stop);
    };
    Result<> outcome = tell().and_then(publish).and_then(tell);
    progress(publisher.accepted(), checked.messages);
    return {publisher.accepted(), publisher.resent(), std::move(outcome)};
}

} // namespace weir::feeds
