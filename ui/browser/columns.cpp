#include "ui/browser/columns.h"

#include "core/project/workspace/workspace.h"
#include "core/support/os/user.h"
#include "ui/theme/figures.h"

#include <QSettings>
#include <QUrl>

namespace weir::ui {
namespace {

QString columnsKeyOf(const LetterSource &source)
{
    const auto step = [](const std::string &name) {
        return QString::fromLatin1(QUrl::toPercentEncoding(QString::fromStdString(name).toLower()));
    };
    return QStringList{"columns", step(source.workspace->busName()), step(source.queue.text()),
                       source.areActive ? "active" : "dead"}
        .join('/');
}

} // namespace

QStringList columns::usual(bool areActive)
{
    return areActive ? QStringList{sequence, enqueued, state, label, session}
                     : QStringList{sequence, enqueued, label, state, reason, description};
}

QStringList columns::chosenFor(const LetterSource &source)
{
    const QStringList ids = QSettings(os::settingsFile(), QSettings::IniFormat)
                                .value(columnsKeyOf(source))
                                .toStringList();
    return ids.empty() ? usual(source.areActive) : ids;
}

void columns::remember(const LetterSource &source, const QStringList &ids)
{
    QSettings(os::settingsFile(), QSettings::IniFormat).setValue(columnsKeyOf(source), ids);
}

QString columns::headingOf(const QString &id)
{
    return QHash<QString, QString>{{sequence, QObject::tr("Sequence")},
                                   {enqueued, QObject::tr("Enqueued, %1").arg(zoneName())},
                                   {label, QObject::tr("Message")},
                                   {state, QObject::tr("State")},
                                   {session, QObject::tr("Session")},
                                   {reason, QObject::tr("Reason")},
                                   {description, QObject::tr("Description")}}
        .value(id, cellText(id.toStdString()));
}

int columns::widthOf(const QString &id, bool areActive)
{
    return QHash<QString, int>{
        {sequence, 80}, {enqueued, 122}, {label, areActive ? 260 : 120}, {state, 96}}
        .value(id, 130);
}

} // namespace weir::ui
