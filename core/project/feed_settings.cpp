#include "core/project/feed_settings.h"

#include "core/bus/dialect/address.h"
#include "core/support/json/pointer.h"
#include "core/support/text.h"

#include <QDir>
#include <QRegularExpression>

namespace weir::project {
namespace {

Result<files::RecordOptions> readRecordOptions(const Section &section)
{
    files::RecordOptions options;
    WEIR_TRY(section.readOneOrMore("key", options.keyFields));
    const auto isBlank = [](const std::string &field) { return trimmed(field).empty(); };
    if (options.keyFields.empty() || std::ranges::any_of(options.keyFields, isBlank))
        return section.error("key", "'key' must name the field that identifies a record, or list "
                                    "several.");
    WEIR_TRY(section.read("encoding", options.encoding));
    WEIR_TRY(section.read("separator", options.separator));
    WEIR_TRY(section.read("sheet", options.sheet));
    WEIR_TRY(section.read("records", options.records));
    if (!options.records.empty() && !json::parsePointer(options.records))
        return section.error("records", "'records' is a JSON pointer such as \"/items\".");
    return options;
}

Result<std::string> readWatchedFolder(const Section &section, const std::string &projectFolder)
{
    WEIR_ASSIGN(const std::string given, section.required("folder"));
    if (given.find_first_of("\b\t\n\f\r") != std::string::npos)
        return section.error("folder", "'folder' has a control character, as a backslash makes "
                                       "between double quotes. Put the path in single quotes.");
    const QDir top(QString::fromStdString(projectFolder));
    const QString folder = QDir::cleanPath(top.absoluteFilePath(QString::fromStdString(given)));
    if (folder == top.absolutePath())
        return section.error("folder", "every file in 'folder' is moved away, and this one holds "
                                       "the project file. Name another, such as \"inbox\".");
    return folder.toStdString();
}

Result<> checkBeside(const FeedSettings &feed, const FeedSettings &other, const Section &section)
{
    for (const char *part : {"", "/sending", "/sent", "/rejected"}) {
        if (feed.folder == other.folder + part || other.folder == feed.folder + part)
            return section.error("folder", fmt::format("the feed '{}' uses this folder already.",
                                                       oneLine(other.process, 80)));
    }
    if (feed.process == other.process && feed.to == other.to
        && feed.records.keyFields != other.records.keyFields)
        return section.error("key", fmt::format("another feed gives '{}' a different key.",
                                                oneLine(feed.process, 80)));
    return {};
}

Result<> readFeedTimes(const Section &section, FeedSettings &feed)
{
    constexpr int secondsInAnHour = 3600;
    WEIR_TRY(section.read("every_hours", feed.every, 0.01, 8784));
    feed.every *= secondsInAnHour; // It was read as seconds.
    if (section.has("settle_seconds"))
        WEIR_TRY(section.read("settle_seconds", feed.settle.emplace(), 0, 86'400));
    return {};
}

Result<> readFilePattern(const Section &section, std::string &pattern)
{
    WEIR_TRY(section.read("pattern", pattern));
    if (pattern.find('/') != std::string::npos
        || !QRegularExpression::fromWildcard(QString::fromStdString(pattern)).isValid())
        return section.error("pattern", "'pattern' is a file's name with wildcards and without a "
                                        "folder, such as \"parts-*.csv\".");
    return {};
}

} // namespace

Result<> addFeeds(const Section &root, const std::string &folder,
                  const DestinationReader &destination, Project &project)
{
    constexpr std::size_t maxFeeds = 200; // Each has a thread.
    WEIR_ASSIGN(
        const auto sections,
        root.listed("feed", {"process", "key", "folder", "to", "snapshot", "encoding", "separator",
                             "records", "sheet", "every_hours", "settle_seconds", "pattern"}));
    for (const Section &section : sections) {
        if (project.feeds.size() == maxFeeds)
            return section.error({}, fmt::format("a project may have at most {} feeds.", maxFeeds));
        FeedSettings feed;
        WEIR_ASSIGN(feed.process, section.required("process"));
        if (trimmed(feed.process).empty())
            return section.error("process", "'process' is blank.");
        WEIR_ASSIGN(feed.records, readRecordOptions(section));
        WEIR_ASSIGN(feed.folder, readWatchedFolder(section, folder));
        if (section.has("to")) {
            WEIR_ASSIGN(feed.to, destination(section));
        } else if (project.dedupeStages.size() == 1) {
            feed.to = dialect::topLevelEntity(project.dedupeStages.front().from);
        } else {
            return section.error("to", "'to' is needed here, unless the project has exactly one "
                                       "dedupe stage.");
        }
        WEIR_TRY(section.read("snapshot", feed.snapshot));
        WEIR_TRY(readFeedTimes(section, feed));
        WEIR_TRY(readFilePattern(section, feed.pattern));
        for (const FeedSettings &other : project.feeds)
            WEIR_TRY(checkBeside(feed, other, section));
        project.feeds.push_back(std::move(feed));
    }
    if (!sections.empty() && project.stageNames().empty())
        project.warnings.push_back(
            sections.front()
                .error({}, "an engine watches a feed's folder, and without a stage none runs.")
                .value()
                .message);
    return {};
}

} // namespace weir::project
