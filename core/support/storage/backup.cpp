#include "core/support/storage/backup.h"

#include "core/support/error_text.h"
#include "core/support/os/files.h"
#include "core/support/storage/file_lock.h"
#include "core/support/storage/folder.h"
#include "core/support/version.h"

#include <QCryptographicHash>
#include <QDateTime>
#include <QDirIterator>
#include <QTemporaryDir>
#include <QVersionNumber>
#include <SQLiteCpp/Backup.h>
#include <SQLiteCpp/Database.h>
#include <sqlite3.h>

#include <list>

namespace weir::storage {
namespace {

const QString listName = "weir-backup.txt";
const QString listHeading = "Weir backup 1";
const QString profilesName = "profiles.json";
const QStringList keptParts = {"sandbox", "state", profilesName};
constexpr int writerTimeoutMs = 5'000; // Less than that of the writers who wait meanwhile.
constexpr int pagesPerStep = 4096;

QDir folderAt(const std::string &path)
{
    return QDir(QString::fromStdString(path)).absolutePath();
}

std::string pathIn(const QDir &folder, const QString &name)
{
    return folder.filePath(name).toStdString();
}

/// Relative to the folder, the sandbox's first.
QStringList filesIn(const QDir &folder, const QString &pattern)
{
    QStringList names;
    for (const QString &part : keptParts) {
        for (QDirIterator files(folder.filePath(part), {pattern}, QDir::Files,
                                QDirIterator::Subdirectories);
             files.hasNext();)
            names << folder.relativeFilePath(files.next());
    }
    return names;
}

// With every writer shut out, each reader pins its file's present state. The sandbox is shut first,
// since the others then soon have nothing to write.
std::list<SQLite::Database> pinTogether(const QDir &folder, const QStringList &stores,
                                        QString &current)
{
    std::list<SQLite::Database> gates;
    std::list<SQLite::Database> readers;
    for (const QString &store : stores) {
        current = store;
        const std::string path = os::extendedPath(pathIn(folder, store));
        gates.emplace_back(path, SQLite::OPEN_READWRITE, writerTimeoutMs).exec("BEGIN IMMEDIATE");
        readers.emplace_back(path, SQLite::OPEN_READONLY, writerTimeoutMs)
            .exec("BEGIN; SELECT count(*) FROM sqlite_schema");
    }
    return readers;
}

Result<> copyStores(const QDir &from, const QDir &to, const QStringList &stores,
                    const std::stop_token &stop)
{
    QString current;
    try {
        std::list<SQLite::Database> readers = pinTogether(from, stores, current);
        for (const QString &store : stores) {
            current = store;
            WEIR_TRY(writePrivately(pathIn(to, store), {}));
            SQLite::Database copy(os::extendedPath(pathIn(to, store)), SQLite::OPEN_READWRITE);
            for (SQLite::Backup pages(copy, readers.front());
                 pages.executeStep(pagesPerStep) != SQLITE_DONE;) {
                if (stop.stop_requested())
                    return fail(ErrorKind::Cancelled, "Stopped. No backup was made.");
            }
            readers.pop_front();
        }
        return {};
    } catch (const SQLite::Exception &exception) {
        return fail(ErrorKind::Storage, "Cannot back up {}: {}.", pathIn(from, current),
                    exception.what());
    }
}

Result<> copyFile(const QDir &from, const QDir &to, const QString &name)
{
    WEIR_TRY(makeFolderFor(pathIn(to, name)));
    QFile file(from.filePath(name));
    if (!file.copy(to.filePath(name))
        || !QFile::setPermissions(to.filePath(name), QFile::ReadOwner | QFile::WriteOwner))
        return fail(ErrorKind::Storage, "Cannot copy {}: {}.", pathIn(from, name),
                    errorTextOf(file));
    return {};
}

QString checksumOf(const QString &path)
{
    QFile file(path);
    QCryptographicHash hash(QCryptographicHash::Sha256);
    return file.open(QFile::ReadOnly) && hash.addData(&file) ? hash.result().toHex() : QString();
}

Result<> writeList(const QDir &backup, const QStringList &names)
{
    QStringList lines{listHeading, version()};
    for (const QString &name : names)
        lines << checksumOf(backup.filePath(name)) + ' ' + name;
    return writePrivately(pathIn(backup, listName), (lines.join('\n') + '\n').toStdString());
}

/// Gives the names of the backup's files, once each has proved to be as it was written.
Result<QStringList> verify(const QDir &backup)
{
    QFile file(backup.filePath(listName));
    const QStringList lines = file.open(QFile::ReadOnly | QFile::Text)
                                  ? QTextStream(&file).readAll().split('\n', Qt::SkipEmptyParts)
                                  : QStringList();
    if (lines.size() < 3 || lines[0] != listHeading)
        return fail(ErrorKind::BadInput,
                    "{0} is not a backup: its {1} is missing or of another kind. If it is a data "
                    "folder, make one of it first: weirctl --data {0} backup FOLDER",
                    backup.path().toStdString(), listName.toStdString());
    if (QVersionNumber::fromString(lines[1]) > QVersionNumber::fromString(version()))
        return fail(ErrorKind::BadInput, "A newer Weir made this backup. Upgrade Weir to use it.");
    const QStringList present = filesIn(backup, "*.sqlite");
    QStringList names;
    for (const QString &line : lines.mid(2)) {
        const QString name = line.section(' ', 1);
        if (name == profilesName ? !backup.exists(name) : !present.contains(name))
            return fail(ErrorKind::BadInput, "The backup lacks {}. Nothing was changed.",
                        name.toStdString());
        if (checksumOf(backup.filePath(name)) != line.section(' ', 0, 0))
            return fail(ErrorKind::BadInput, "{} is damaged or was altered. Nothing was changed.",
                        pathIn(backup, name));
        names << name;
    }
    return names;
}

/// Moves those parts that `from` has, all or none, and says whether there were any.
Result<bool> moveParts(const QDir &from, const QDir &to)
{
    QStringList moved;
    for (const QString &part : keptParts) {
        if (!from.exists(part))
            continue;
        WEIR_TRY(makeFolderFor(pathIn(to, part)));
        if (const std::error_code error =
                os::renameWithoutLoss(pathIn(from, part), pathIn(to, part))) {
            for (const QString &earlier : moved)
                os::renameWithoutLoss(pathIn(to, earlier), pathIn(from, earlier));
            return fail(ErrorKind::Storage, "Cannot move {} to {}: {}. Is a file in it open?",
                        pathIn(from, part), pathIn(to, part), error.message());
        }
        moved << part;
    }
    return !moved.empty();
}

} // namespace

Result<std::int64_t> backUp(const std::string &dataFolder, const std::string &target,
                            const std::stop_token &stop)
{
    const QDir source = folderAt(dataFolder);
    const QString place = folderAt(target).path();
    if (QFileInfo(place).isFile()
        || !QDir(place).isEmpty(QDir::AllEntries | QDir::Hidden | QDir::NoDotAndDotDot))
        return fail(ErrorKind::BadInput, "{} is in use. Name a new or empty folder.", target);
    if (keptParts.contains(source.relativeFilePath(place).section('/', 0, 0), Qt::CaseInsensitive))
        return fail(ErrorKind::BadInput, "{} is among the files that are to be backed up.", target);
    QStringList names = filesIn(source, "*.sqlite");
    names.removeIf([&source](const QString &name) {
        return name.contains("/@cache-") || QFileInfo(source, name).size() == 0;
    });
    if (names.empty() && !source.exists(profilesName))
        return fail(ErrorKind::BadInput, "Weir has stored nothing in {}. Is --data right?",
                    dataFolder);

    WEIR_TRY(makeFolderFor(pathIn(place, listName)));
    const QTemporaryDir draft(place + "/partial");
    if (!draft.isValid())
        return fail(ErrorKind::Storage, "Cannot write in {}: {}.", target, errorTextOf(draft));
    WEIR_TRY(copyStores(source, draft.path(), names, stop));
    if (source.exists(profilesName)) {
        WEIR_TRY(copyFile(source, draft.path(), profilesName));
        names << profilesName;
    }
    WEIR_TRY(moveParts(draft.path(), place));
    WEIR_TRY(writeList(place, names)); // Last, as it is what makes the folder a backup.
    return names.size();
}

Result<Restoration> restore(const std::string &backup, const std::string &dataFolder,
                            const std::stop_token &stop)
{
    const QDir source = folderAt(backup);
    const QDir folder = folderAt(dataFolder);
    WEIR_ASSIGN(const QStringList names, verify(source));
    std::vector<std::unique_ptr<FileLock>> locks;
    for (const QString &name : filesIn(folder, "*.lock")) {
        WEIR_ASSIGN(locks.emplace_back(), FileLock::tryAcquire(pathIn(folder, name)));
        if (!locks.back())
            return fail(ErrorKind::Storage,
                        "Weir is at work in {}. Close its window and stop weirctl first.",
                        dataFolder);
    }

    WEIR_TRY(makeFolderFor(pathIn(folder, listName)));
    const QTemporaryDir draft(folder.filePath("restoring"));
    if (!draft.isValid())
        return fail(ErrorKind::Storage, "Cannot write in {}: {}.", dataFolder, errorTextOf(draft));
    for (const QString &name : names) {
        WEIR_TRY(copyFile(source, draft.path(), name));
        if (stop.stop_requested())
            return fail(ErrorKind::Cancelled, "Stopped. Nothing was changed.");
    }
    const QDir aside(folder.filePath(
        QDateTime::currentDateTimeUtc().toString("'before-restore-'yyyyMMdd-HHmmss-zzz")));
    if (!os::canRenameFoldersInUse()) // Then a Weir that has started since stops the move itself.
        locks.clear();
    WEIR_ASSIGN(const bool hadContent, moveParts(folder, aside));
    if (const Result<bool> moved = moveParts(draft.path(), folder); !moved)
        return fail(ErrorKind::Storage, "{} {}", moved.error().message,
                    moveParts(aside, folder)
                        ? "Nothing was changed."
                        : "The earlier data is in " + aside.path().toStdString() + '.');
    return Restoration{names.size(), hadContent ? aside.path().toStdString() : ""};
}

} // namespace weir::storage
