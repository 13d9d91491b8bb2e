#include "core/operations/feeds/send.h"

#include "core/bus/dialect/partition.h"
#include "core/engine/dedupe/feed_mark.h"
#include "core/engine/dedupe/keys/withdrawals.h"
#include "core/operations/feeds/keyed_message.h"
#include "core/operations/feeds/publisher.h"
#include "core/operations/feeds/remembered.h"
#include "core/support/storage/folder.h"
#include "core/support/text.h"

namespace weir::feeds {
namespace {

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

/// Makes each record's message, with the feed's mark, from one that has what they all share.
class RowMessages
{
public:
    RowMessages(const Feed &feed, const std::string &feedId)
        : m_feed(feed), m_mark{.id = feedId, .isSnapshot = feed.isSnapshot},
          m_shared(keyedMessage({feed.process, ""}, ""))
    {
        m_shared.removeProperties({dialect::keyProperty});
        m_shared.removeBody();
    }

    /// Rows count from 1.
    Message of(const files::Record &record, std::int64_t row) const
    {
        Message message = m_shared;
        // A row that is sent again after a crash can so be recognised.
        message.setField(Message::Field::MessageId,
                         Value::text(toHex(Digest::of(m_mark.id, std::uint64_t(row)).view())));
        message.setProperty(dialect::keyProperty, Value::text(record.key));
        message.setBody(record.body);
        m_mark.writeTo(message);
        if (row == 1)
            dedupe::FeedMark{.sender = oneLine(storage::operatorName(), 100),
                             .keyFields = keyText(m_feed)}
                .writeTo(message);
        return message;
    }

private:
    const Feed &m_feed;
    dedupe::FeedMark m_mark;
    Message m_shared;
};

Result<> checkUnchanged(const CheckedFeed &checked, const char *consequence)
{
    WEIR_ASSIGN(const std::vector<FeedFile> files, filesOf(checked.feed));
    if (files != checked.files)
        return fail(ErrorKind::BadInput, "The files have changed since they were checked. {}",
                    consequence);
    return {};
}

/// `report` is called before each message.
Result<> publishAll(const CheckedFeed &checked, const Resumption &resumption, bool needsSessions,
                    Publisher &publisher, const std::function<Result<>()> &report)
{
    const Feed &feed = checked.feed;
    WEIR_TRY(checkUnchanged(checked, "Nothing was sent."));
    Result<> published;
    std::optional<Message> last;
    std::int64_t row = 0;
    const RowMessages rows(feed, resumption.feedId);
    Result<> read = readAgain(checked, [&](const Origin &origin) -> Result<> {
        WEIR_TRY(report());
        if (++row <= resumption.accepted)
            return {};
        WEIR_ASSIGN(Message message,
                    origin.record ? rows.of(*origin.record, row) : messageOf(feed, origin));
        giveSession(message, feed, needsSessions);
        if (feed.isKeyed() && row == checked.messages)
            last = std::move(message);
        else
            published = publisher.publish(std::move(message));
        return published;
    });
    WEIR_TRY(published);
    // The size says that the feed is whole, and keys are deleted on its word.
    if (read && last)
        read = checkUnchanged(checked, "The last record was not sent.");
    if (read && last) {
        dedupe::FeedMark{.size = checked.messages}.writeTo(*last);
        WEIR_TRY(publisher.publish(std::move(*last)));
    }
    WEIR_TRY(publisher.flush()); // Also after a stop, so that the count of sent messages is exact.
    return read;
}

Result<> tellStages(const CheckedFeed &checked, const workspace::Workspace &workspace,
                    const std::string &entity, const std::stop_token &stop)
{
    constexpr int keysAtOnce = 10'000;
    keys::Withdrawals withdrawals(workspace, stop);
    if (!checked.feed.isKeyed() || !withdrawals.isBehindAStage({entity}))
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

std::string freshFeedId()
{
    return toHex(randomBytes(8));
}

SendReport send(const CheckedFeed &checked, const workspace::Workspace &workspace,
                const std::string &entity, const Progress &progress, const std::stop_token &stop,
                const Resumption &resumption)
{
    const Feed &feed = checked.feed;
    Resumption from = resumption;
    if (from.feedId.empty() && feed.isKeyed())
        from.feedId = freshFeedId();
    Publisher publisher(workspace, entity, stop);
    std::int64_t accepted = from.accepted;
    const auto report = [&]() -> Result<> {
        const std::int64_t before = std::exchange(accepted, from.accepted + publisher.accepted());
        progress(accepted, checked.messages);
        return accepted > before && from.onAccepted ? from.onAccepted(accepted) : Result<>();
    };
    // Before, in case it never gets to the end, and after, in case a feed has passed in between.
    const auto tell = [&] { return tellStages(checked, workspace, entity, stop); };
    const auto publish = [&] {
        return publishAll(checked, from, workspace.settingsOf(entity, stop).requiresSession,
                          publisher, [&] { return unlessStopped(stop).and_then(report); });
    };
    const Result<> published = tell().and_then(publish);
    const Result<> reported = report();
    Result<> outcome = published.and_then(tell).and_then([&] { return reported; });
    // A data folder that cannot be written does not fail a feed that has arrived.
    if (feed.isKeyed() && publisher.accepted() > 0)
        std::ignore = remember(workspace, {feed.process, entity, feed.records, feed.isSnapshot,
                                           checked.files.front().name, toUnixMs(now())});
    return {accepted, publisher.resent(), std::move(outcome), from.feedId};
}

} // namespace weir::feeds
