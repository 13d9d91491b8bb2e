#include "ui/widgets/file_choice.h"

#include "ui/widgets/parts.h"

#include <QFileDialog>

namespace weir::ui {
namespace {

QFileDialog *makeChooser(QWidget *parent, const QString &title, const QStringList &filters)
{
    auto *chooser = new QFileDialog(parent, title);
    chooser->setAttribute(Qt::WA_DeleteOnClose);
    if (!filters.empty())
        chooser->setNameFilters(filters);
    return chooser;
}

QString endingOf(const QString &filter)
{
    return filter.section("*.", 1).section(')', 0, 0);
}

} // namespace

void chooseFileToSave(QWidget *parent, const QString &title, const QString &suggestion,
                      const QStringList &filters, const PathChosen &chosen)
{
    QFileDialog *chooser = makeChooser(parent, title, filters);
    // A desktop's own chooser asks about the name as it was typed, before the ending is added.
    chooser->setOption(QFileDialog::DontConfirmOverwrite);
    QObject::connect(chooser, &QFileDialog::fileSelected, parent,
                     [parent, chosen](const QString &path) {
                         if (!QFileInfo::exists(path))
                             return chosen(path);
                         confirm(parent, QObject::tr("Replace %1?").arg(path),
                                 QObject::tr("What it holds now will be lost."),
                                 QObject::tr("Replace"), [chosen, path] { chosen(path); });
                     });
    chooser->setAcceptMode(QFileDialog::AcceptSave);
    chooser->setDefaultSuffix(endingOf(filters.value(0)));
    QObject::connect(
        chooser, &QFileDialog::filterSelected, chooser,
        [chooser](const QString &filter) { chooser->setDefaultSuffix(endingOf(filter)); });
    chooser->selectFile(suggestion);
    chooser->open();
}

void chooseFileToOpen(QWidget *parent, const QString &title, const QStringList &filters,
                      const PathChosen &chosen)
{
    QFileDialog *chooser = makeChooser(parent, title, filters);
    QObject::connect(chooser, &QFileDialog::fileSelected, parent, chosen);
    chooser->setFileMode(QFileDialog::ExistingFile);
    chooser->open();
}

void chooseFilesToOpen(QWidget *parent, const QString &title, const QStringList &filters,
                       const std::function<void(const QStringList &paths)> &chosen)
{
    QFileDialog *chooser = makeChooser(parent, title, filters);
    QObject::connect(chooser, &QFileDialog::filesSelected, parent, chosen);
    chooser->setFileMode(QFileDialog::ExistingFiles);
    chooser->open();
}

void chooseFolderToOpen(QWidget *parent, const QString &title, const PathChosen &chosen)
{
    QFileDialog *chooser = makeChooser(parent, title, {});
    QObject::connect(chooser, &QFileDialog::fileSelected, parent, chosen);
    chooser->setFileMode(QFileDialog::Directory);
    chooser->open();
}

} // namespace weir::ui
