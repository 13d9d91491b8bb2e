#include "core/feeds/send.h"

#include "core/feeds/publisher.h"

namespace weir::feeds {
namespace {

Result<> unlessStopped(const std::stop_token &stop)
{
    return stop.stop_requested() ? fail(ErrorKind::Cancelled, "Stopped.") : Result<>();
}

Result<> publishAll(const CheckedFeed &checked, Publisher &publisher, const Progress &progress,
                    const std::stop_token &stop)
{
    WEIR_ASSIGN(const std::vector<FeedFile> files, filesOf(checked.feed));
    if (files != checked.files)
        return fail(ErrorKind::BadInput,
                    "The files have changed since they were checked. Nothing was sent.");
    Result<> published;
    Result<> read =
        readMessages(checked.feed, files, [&](Message &message, std::int64_t) -> Result<> {
            WEIR_TRY(unlessStopped(stop));
            progress(publisher.accepted(), checked.messages);
            published = publisher.publish(std::move(message));
            return published;
        });
    WEIR_TRY(published);
    WEIR_TRY(publisher.flush()); // Also after a stop, so that the count of sent messages is exact.
    return read;
}

} // namespace

Result<CheckedFeed> check(const Feed &feed, const Progress &progress, const std::stop_token &stop)
{
    CheckedFeed checked{feed};
    WEIR_ASSIGN(checked.files, filesOf(feed));
    std::int64_t totalBytes = 0;
    for (const FeedFile &file : checked.files)
        totalBytes += file.size;
    WEIR_TRY(readMessages(feed, checked.files, [&](Message &message, std::int64_t bytesRead) {
        ++checked.messages;
        if (checked.sample.size() < CheckedFeed::sampleSize)
            checked.sample.push_back(std::move(message));
        progress(bytesRead, totalBytes);
        return unlessStopped(stop);
    }));
    return checked;
}

SendReport send(const CheckedFeed &checked, const workspace::Workspace &workspace,
                const std::string &entity, const Progress &progress, const std::stop_token &stop)
{
    Publisher publisher(workspace, entity, stop);
    Result<> outcome = publishAll(checked, publisher, progress, stop);
    progress(publisher.accepted(), checked.messages);
    return {publisher.accepted(), publisher.resent(), std::move(outcome)};
}

} // namespace weir::feeds
