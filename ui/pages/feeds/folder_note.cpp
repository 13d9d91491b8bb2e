#include "ui/pages/feeds/folder_note.h"

#include "core/support/text.h"
#include "ui/live/console.h"
#include "ui/theme/figures.h"

namespace weir::ui {
namespace {

QString troubleOfFolder(const metrics::FolderStatus &folder)
{
    constexpr std::size_t longestReason = 300;
    if (folder.problem)
        return QObject::tr("The folder is stuck. %1")
            .arg(qt(oneLine(folder.problem->message, longestReason)));
    if (!folder.setAside || folder.setAside->empty())
        return {};
    const auto &files = *folder.setAside;
    auto newest = std::prev(files.end());
    for (const metrics::FileOutcome &file : folder.recent) {
        const auto found = files.find(file.movedTo.substr(file.movedTo.find('/') + 1));
        if (!file.reason.empty() && found != files.end())
            newest = found;
    }
    const QString text = files.size() == 1
                             ? QObject::tr("rejected/%1 was not sent. %2")
                             : QObject::tr("Several files were not sent, such as rejected/%1. %2");
    QString reason = qt(oneLine(newest->second, longestReason));
    if (const QString place = qt(newest->first) + ", line "; reason.startsWith(place))
        reason.replace(0, place.size(), QObject::tr("Line "));
    return text.arg(cellText(newest->first), reason);
}

} // namespace

FolderNote FolderNote::of(const Console &console, const std::string &process)
{
    const bool runs = console.engineState() == Console::EngineState::Running;
    FolderNote note;
    QStringList folders;
    for (const project::FeedSettings &feed : console.workspace()->project().feeds) {
        if (feed.process == process)
            folders << qt(feed.folder);
    }
    if (!folders.empty())
        note.watch =
            (runs ? QObject::tr("Watching %1") : QObject::tr("Watches %1 while an engine runs"))
                .arg(folders.join(", "));
    for (const metrics::FolderStatus &folder : console.engine().folders) {
        if (folder.process != process)
            continue;
        if (runs && !folder.waitsFor.empty())
            note.watch += QObject::tr(", where %1").arg(cellText(folder.waitsFor));
        if (note.trouble.isEmpty())
            note.trouble = troubleOfFolder(folder);
    }
    return note;
}

} // namespace weir::ui
