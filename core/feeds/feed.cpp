#include "core/feeds/feed.h"

#include "core/base/text.h"
#include "core/dedupe/output.h"
#include "core/dialect/message_limits.h"
#include "core/feeds/keyed_message.h"
#include "core/files/text_reader.h"
#include "core/readmodel/place.h"

#include <QDateTime>
#include <QDirIterator>
#include <QMimeDatabase>

#include <algorithm>
#include <span>

namespace weir::feeds {
namespace {

// Room for what the stages and the bus add on the way.
constexpr std::size_t maxMessageBytes =
    dialect::limit::messageBytes - 2 * dedupe::forwardingOverhead;

FeedFile describe(const QFileInfo &info, const QString &name)
{
    return {info.filePath().toStdString(), name.toStdString(), info.size(),
            info.lastModified().toMSecsSinceEpoch()};
}

Result<> addFolder(const QDir &top, const QString &folder, std::vector<FeedFile> &files)
{
    if (!QDir(folder).isReadable())
        return fail(ErrorKind::BadInput, "Cannot read the folder {}.", folder.toStdString());
    for (const QFileInfo &entry :
         QDir(folder).entryInfoList(QDir::Files | QDir::Dirs | QDir::NoDotAndDotDot, QDir::Name)) {
        if (entry.isFile())
            files.push_back(describe(entry, top.relativeFilePath(entry.absoluteFilePath())));
        else if (!entry.isSymLink()) // A linked folder could lead round in a circle.
            WEIR_TRY(addFolder(top, entry.filePath(), files));
    }
    return {};
}

// A folder that is not three levels deep is an agency's or a policy's, and a lone file is in one.
// The folders above then complete the place, so that it is the same however a file is sent.
void assignPlaces(std::span<FeedFile> files)
{
    const bool isTop = std::ranges::any_of(
        files, [](const FeedFile &file) { return std::ranges::count(file.name, '/') >= 2; });
    for (FeedFile &file : files) {
        const QString path =
            QDir::cleanPath(QFileInfo(QString::fromStdString(file.path)).absoluteFilePath());
        file.place =
            isTop ? file.name : path.section('/', -3, -1, QString::SectionSkipEmpty).toStdString();
    }
}

void setPlace(Message &message, std::string_view place)
{
    for (const char *level : {readmodel::agencyProperty, readmodel::policyProperty}) {
        if (const std::size_t slash = place.find('/'); slash != std::string_view::npos) {
            message.setProperty(level, Value::text(place.substr(0, slash)));
            place.remove_prefix(slash + 1);
        }
    }
    message.setProperty(readmodel::documentProperty, Value::text(place));
}

// All of them, so that they need not be found one attempt at a time.
Result<> checkSizes(const std::vector<FeedFile> &files)
{
    constexpr std::size_t maxNamed = 20;
    std::vector<std::string> lines;
    for (const FeedFile &file : files) {
        if (file.size > std::int64_t(maxMessageBytes))
            lines.push_back(fmt::format("{} has {} bytes", file.path, grouped(file.size)));
    }
    if (lines.empty())
        return {};
    if (lines.size() > maxNamed) {
        lines[maxNamed] = fmt::format("{} more are too large", lines.size() - maxNamed);
        lines.resize(maxNamed + 1);
    }
    return fail(ErrorKind::BadInput,
                "{}, and a message may have at most {}. To send each record of a table, give "
                "--process and --key.",
                joined(lines, ",\n"), grouped(maxMessageBytes));
}

Result<Message> wholeFile(const FeedFile &source)
{
    QFile file(QString::fromStdString(source.path));
    WEIR_TRY(files::openForReading(file));
    const QByteArray bytes = file.read(maxMessageBytes);
    if (file.error() != QFile::NoError)
        return fail(ErrorKind::BadInput, "Cannot read {}: {}.", source.path,
                    file.errorString().toStdString());

    const QMimeType type =
        QMimeDatabase().mimeTypeForFile(file.fileName(), QMimeDatabase::MatchExtension);
    Message message =
        freshMessage({bytes.constData(), std::size_t(bytes.size())}, type.name().toStdString());
    message.setProperty("FileName", Value::text(QFileInfo(file).fileName().toStdString()));
    message.setProperty("FilePath", Value::text(source.name));
    setPlace(message, source.place);
    if (const Result<> size = dialect::checkSize(message, maxMessageBytes); !size)
        return fail(ErrorKind::BadInput, "{} is too large. {}", source.path, size.error().message);
    return message;
}

} // namespace

Result<std::vector<FeedFile>> filesOf(const Feed &feed)
{
    std::vector<FeedFile> files;
    for (const std::string &path : feed.paths) {
        const QFileInfo info(QString::fromStdString(path));
        const std::size_t before = files.size();
        if (info.isDir())
            WEIR_TRY(addFolder(QDir(info.absoluteFilePath()), info.filePath(), files));
        else
            files.push_back(describe(info, info.fileName()));
        if (files.size() == before)
            return fail(ErrorKind::BadInput, "The folder {} has no files.", path);
        assignPlaces(std::span(files).subspan(before));
    }
    return files;
}

Result<> readMessages(const Feed &feed, const std::vector<FeedFile> &files,
                      const MessageVisitor &visit)
{
    if (feed.keyField.empty() != trimmed(feed.process).empty())
        return fail(ErrorKind::BadInput, "Records need both a process name and a key field.");
    if (feed.keyField.empty())
        WEIR_TRY(checkSizes(files));
    std::int64_t bytesBefore = 0;
    for (const FeedFile &file : files) {
        const auto visitRecord = [&](files::Record &record) -> Result<> {
            Message message = keyedMessage({feed.process, record.key}, record.body);
            if (const Result<> size = dialect::checkSize(message, maxMessageBytes); !size)
                return files::errorAt(file.path, record.line,
                                      "this record is too large. " + size.error().message);
            return visit(message, {file, &record, bytesBefore + record.bytesRead});
        };
        if (feed.keyField.empty()) {
            WEIR_ASSIGN(Message message, wholeFile(file));
            WEIR_TRY(visit(message, {file, nullptr, bytesBefore + file.size}));
        } else {
            WEIR_TRY(files::readRecords(file.path, {feed.keyField, feed.encoding}, visitRecord));
        }
        bytesBefore += file.size;
    }
    return {};
}

} // namespace weir::feeds
