#include "core/operations/feeds/feed.h"

#include "core/bus/dialect/message_limits.h"
#include "core/operations/feeds/keyed_message.h"
#include "core/project/builtin/place.h"
#include "core/support/error_text.h"
#include "core/support/files/text_reader.h"
#include "core/support/os/files.h"
#include "core/support/text.h"

#include <QDateTime>
#include <QDir>
#include <QMimeDatabase>

#include <algorithm>
#include <array>
#include <span>

namespace weir::feeds {
namespace {

FeedFile describe(const QFileInfo &info, const QString &name)
{
    return {info.filePath().toStdString(), name.toStdString(), info.size(),
            info.lastModified().toMSecsSinceEpoch()};
}

// Windows marks these as hidden, which is lost when a folder is copied.
bool isLitter(const QString &name)
{
    return name.startsWith("~$")
           || QStringList{"Thumbs.db", "desktop.ini", "__MACOSX"}.contains(name,
                                                                           Qt::CaseInsensitive);
}

// Qt would leave such a file out without a word.
Result<> checkNames(const QDir &folder)
{
    std::error_code ignored;
    for (const std::string &name : os::namesIn(folder.path().toStdString(), ignored)) {
        if (!isUtf8(name) && !name.starts_with('.'))
            return fail(ErrorKind::BadInput, "The name of {} is not in UTF-8. Rename it.",
                        folder.filePath(QString::fromStdString(name)).toStdString());
    }
    return {};
}

Result<> addFolder(const QDir &top, const QString &folder, std::vector<FeedFile> &files)
{
    if (!QDir(folder).isReadable())
        return fail(ErrorKind::BadInput, "Cannot read the folder {}.", folder.toStdString());
    WEIR_TRY(checkNames(folder));
    for (const QFileInfo &entry :
         QDir(folder).entryInfoList(QDir::Files | QDir::Dirs | QDir::NoDotAndDotDot, QDir::Name)) {
        if (isLitter(entry.fileName()))
            continue;
        if (entry.isFile())
            files.push_back(describe(entry, top.relativeFilePath(entry.absoluteFilePath())));
        else if (!entry.isSymLink()) // A linked folder could lead round in a circle.
            WEIR_TRY(addFolder(top, entry.filePath(), files));
    }
    return {};
}

// The depth at which most files lie tells whether a folder holds agencies, policies or documents.
// The folders above then complete the place, so that it is the same however a file is sent.
void assignPlaces(const QString &folder, std::span<FeedFile> files)
{
    std::array<int, 3> filesByLevelsAbove{};
    for (const FeedFile &file : files)
        ++filesByLevelsAbove.at(2 - std::min<std::size_t>(std::ranges::count(file.name, '/'), 2));
    const qsizetype levels =
        std::ranges::max_element(filesByLevelsAbove) - filesByLevelsAbove.begin();

    const QStringList path = QDir::cleanPath(folder).split('/', Qt::SkipEmptyParts);
    std::string above;
    for (const QString &name : path.last(std::min(levels, path.size())))
        above += name.toStdString() + '/';
    for (FeedFile &file : files)
        file.place = above + file.name;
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
Result<> checkSizes(const std::vector<FeedFile> &files, std::size_t maxMessageBytes)
{
    constexpr std::size_t maxNamed = 20;
    std::vector<std::string> lines;
    bool mayBeTable = false;
    for (const FeedFile &file : files) {
        if (file.size <= std::int64_t(maxMessageBytes))
            continue;
        lines.push_back(fmt::format("{} has {} bytes", file.path, grouped(file.size)));
        mayBeTable = mayBeTable
                     || QMimeDatabase()
                            .mimeTypeForFile(QString::fromStdString(file.path))
                            .inherits("text/plain");
    }
    if (lines.empty())
        return {};
    if (lines.size() > maxNamed) {
        lines[maxNamed] = fmt::format("{} more are too large", lines.size() - maxNamed);
        lines.resize(maxNamed + 1);
    }
    return fail(ErrorKind::BadInput, "{}, and a message may have at most {}.{}",
                joined(lines, ",\n"), grouped(std::int64_t(maxMessageBytes)),
                mayBeTable ? " To send each record of a table, give --process and --key." : "");
}

Result<Message> wholeFile(const FeedFile &source, std::size_t maxMessageBytes)
{
    QFile file(QString::fromStdString(source.path));
    WEIR_TRY(files::openForReading(file));
    const QByteArray bytes = file.read(qint64(maxMessageBytes));
    if (file.error() != QFile::NoError)
        return fail(ErrorKind::BadInput, "Cannot read {}: {}.", source.path, errorTextOf(file));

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

bool surelyFits(const Feed &feed, const files::Record &record)
{
    constexpr std::size_t restOfEnvelope = 512;
    const std::size_t envelope = restOfEnvelope + feed.process.size() + record.key.size();
    return envelope <= dialect::limit::propertyBytes
           && envelope + record.body.size() <= feed.largestMessage;
}

} // namespace

std::string keyText(const Feed &feed)
{
    return oneLine(joined(feed.records.keyFields, ", "), 250);
}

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
        if (path == feed.pipedPath) // Its folders mean nothing.
            files.back().place = files.back().name;
        else
            assignPlaces(info.isDir() ? info.absoluteFilePath() : info.absolutePath(),
                         std::span(files).subspan(before));
    }
    return files;
}

Result<> readOrigins(const Feed &feed, const std::vector<FeedFile> &files,
                     const OriginVisitor &visit)
{
    if (feed.isKeyed() == trimmed(feed.process).empty())
        return fail(ErrorKind::BadInput, "Records need both a process name and a key field.");
    if (!feed.isKeyed())
        WEIR_TRY(checkSizes(files, feed.largestMessage));
    std::int64_t bytesBefore = 0;
    for (const FeedFile &file : files) {
        const auto visitRecord = [&](const files::Record &record) -> Result<> {
            const Origin origin{file, &record, bytesBefore + record.bytesRead};
            if (!surelyFits(feed, record))
                WEIR_TRY(messageOf(feed, origin));
            return visit(origin);
        };
        WEIR_TRY(feed.isKeyed()
                     ? files::readRecords(file.path, feed.records, visitRecord, feed.largestMessage)
                     : visit({file, nullptr, bytesBefore + file.size}));
        bytesBefore += file.size;
    }
    return {};
}

Result<Message> messageOf(const Feed &feed, const Origin &origin)
{
    if (!origin.record)
        return wholeFile(origin.file, feed.largestMessage);
    Message message = keyedMessage({feed.process, origin.record->key}, origin.record->body);
    if (const Result<> size = dialect::checkSize(message, feed.largestMessage); !size)
        return files::errorAt(origin.file.path, origin.record->line,
                              "this record is too large. " + size.error().message);
    return message;
}

Result<> readMessages(const Feed &feed, const std::vector<FeedFile> &files,
                      const MessageVisitor &visit)
{
    return readOrigins(feed, files, [&](const Origin &origin) -> Result<> {
        WEIR_ASSIGN(Message message, messageOf(feed, origin));
        return visit(message, origin);
    });
}

} // namespace weir::feeds
