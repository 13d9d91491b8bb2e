#include "core/feeds/feed.h"

#include "core/base/text.h"
#include "core/dedupe/output.h"
#include "core/dialect/message_limits.h"
#include "core/feeds/keyed_message.h"
#include "core/files/text_reader.h"

#include <QDateTime>
#include <QDirIterator>
#include <QMimeDatabase>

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

Result<Message> wholeFile(const FeedFile &source)
{
    QFile file(QString::fromStdString(source.path));
    WEIR_TRY(files::openForReading(file));
    if (file.size() > qint64(maxMessageBytes))
        return fail(ErrorKind::BadInput,
                    "{} has {} bytes, and a message may have at most {}. To send each "
                    "record of a table, give --process and --key.",
                    source.path, grouped(file.size()), grouped(maxMessageBytes));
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
    }
    return files;
}

Result<> readMessages(const Feed &feed, const std::vector<FeedFile> &files,
                      const MessageVisitor &visit)
{
    if (feed.keyField.empty() != trimmed(feed.process).empty())
        return fail(ErrorKind::BadInput, "Records need both a process name and a key field.");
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
