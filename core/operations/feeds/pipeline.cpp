#include "core/operations/feeds/pipeline.h"

#include "core/project/project.h"
#include "core/support/digest.h"
#include "core/support/files/output_file.h"
#include "core/support/json/node.h"
#include "core/support/text.h"

#include <QDir>
#include <QRegularExpression>

namespace weir::feeds {
namespace {

constexpr const char *pipelineTemplate = R"(# A Weir project that passes on one feed's changes.
# It holds no secret. The bus is chosen apart from it, with --bus or in the window.

# The full state of every record is sent here.
[queues.{0}-incoming]

# The dedupe stage marks each message with IsDuplicate, and sends it to this topic.
# The subscription lets only changes through.
[topics.{0}-judged.subscriptions.changed]
filter = "IsDuplicate = 'FALSE'"
forward_to = "{0}-changes"

[queues.{0}-changes]
max_deliveries = 5 # After so many failures a message is a dead letter.

[[dedupe]]
name = "{0}-dedupe"
from = "{0}-incoming"
to = "{0}-judged"
compare = "json"
ignore = {1} # Fields that change although the record does not.
deletions = {2} # Whether a key that a snapshot lacks goes out as deleted.

# This consumer makes the changes searchable with 'weirctl query'.
[[consumer]]
name = "{0}-backend"
from = "{0}-changes"
handler = "index"
# To give each message to a program of your own instead:
# handler = "command"
# command = ["./handle-change"]

)";

// TOML reads JSON's escapes, and wants one more.
std::string quotedForToml(const std::string &text)
{
    return QByteArray::fromStdString(json::compact(json::Node::string(text)))
        .replace('\x7F', "\\u007F")
        .toStdString();
}

std::string listForToml(std::vector<std::string> texts)
{
    for (std::string &text : texts)
        text = quotedForToml(text);
    return '[' + joined(texts, ", ") + ']';
}

QString absolutePathOf(const std::string &path)
{
    return QDir::cleanPath(QDir(QString::fromStdString(path)).absolutePath());
}

/// Relative if it lies below the project's own, so that the two can be moved together.
std::string folderFrom(const std::string &projectPath, const std::string &folder)
{
    const QString whole = absolutePathOf(folder);
    const QString below = QFileInfo(absolutePathOf(projectPath)).dir().relativeFilePath(whole);
    return (below == ".." || below.startsWith("../") ? whole : below).toStdString();
}

/// Without a folder it is a comment, which still says how the feed is sent.
std::string feedTableOf(const Pipeline &pipeline, const std::string &path)
{
    const files::RecordOptions &records = pipeline.records;
    const bool isWatched = !pipeline.folder.empty();
    std::vector<std::string> lines{
        "[[feed]]",
        "process = " + quotedForToml(pipeline.process),
        "key = "
            + (records.keyFields.size() == 1 ? quotedForToml(records.keyFields.front())
                                             : listForToml(records.keyFields)),
        "folder = " + quotedForToml(isWatched ? folderFrom(path, pipeline.folder) : "inbox"),
        "to = " + quotedForToml(pipeline.input()),
        fmt::format("snapshot = {} # Whether each file has every record.", pipeline.isSnapshot)};
    for (const auto &[key, value] : {std::pair("encoding", records.encoding),
                                     {"separator", records.separator},
                                     {"records", records.records},
                                     {"sheet", records.sheet},
                                     {"pattern", isWatched ? pipeline.pattern : std::string()}}) {
        if (!value.empty())
            lines.push_back(fmt::format("{} = {}", key, quotedForToml(value)));
    }
    return (isWatched ? "# Each file that arrives in this folder is sent, and then moved aside.\n"
                      : "# To have each file that arrives in a folder sent:\n# ")
           + joined(lines, isWatched ? "\n" : "\n# ") + '\n';
}

} // namespace

std::string Pipeline::prefix() const
{
    constexpr qsizetype longest = 32;
    static const QRegularExpression gap("[^a-z0-9]+");
    const QString name = QString::fromStdString(process).toLower();
    const std::string words =
        name.left(longest).split(gap, Qt::SkipEmptyParts).join('-').toStdString();
    if (!words.empty() && name.size() <= longest && matches(process, "[ -~]+"))
        return words;
    // Two names that lose their difference must not share their queues.
    const Digest digest = Digest::of(process);
    return (words.empty() ? "feed" : words) + '-' + toHex(digest.view().substr(0, 2));
}

Feed Pipeline::feedOf(const std::string &path) const
{
    return {.paths = {path},
            .process = process,
            .records = records,
            .isSnapshot = isSnapshot,
            .refusesRepeatedKeys = !folder.empty()};
}

std::string Pipeline::projectText(const std::string &path) const
{
    return fmt::format(pipelineTemplate, prefix(), listForToml(ignore), isSnapshot)
           + feedTableOf(*this, path);
}

Result<> writeProject(const Pipeline &pipeline, const std::string &path, bool mayReplace)
{
    if (liesIn(path, pipeline.folder))
        return fail(ErrorKind::BadInput,
                    "{} would lie in the watched folder, which is for the feed's files alone. "
                    "Choose another place for one of them.",
                    path);
    if (!mayReplace && QFileInfo::exists(QString::fromStdString(path)))
        return fail(ErrorKind::Refused,
                    "{} exists already, and was left as it is. Name another file.", path);
    const std::string text = pipeline.projectText(path);
    WEIR_ASSIGN(const auto file, files::OutputFile::create(path));
    if (!pipeline.folder.empty() && !QDir().mkpath(QString::fromStdString(pipeline.folder)))
        return fail(ErrorKind::BadInput, "Cannot make the folder {}.", pipeline.folder);
    WEIR_TRY(project::Project::parse(text, path));
    file->write(text);
    return file->finish();
}

bool liesIn(const std::string &path, const std::string &folder)
{
    return !folder.empty() && QFileInfo(absolutePathOf(path)).path() == absolutePathOf(folder);
}

} // namespace weir::feeds
