#include "ui/widgets/file_choice.h"

#include <QFileDialog>

namespace weir::ui {
namespace {

QFileDialog *makeChooser(QWidget *parent, const QString &title, const QStringList &filters,
                         const PathChosen &chosen)
{
    auto *chooser = new QFileDialog(parent, title);
    chooser->setAttribute(Qt::WA_DeleteOnClose);
    if (!filters.empty())
        chooser->setNameFilters(filters);
    QObject::connect(chooser, &QFileDialog::fileSelected, parent, chosen);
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
    QFileDialog *chooser = makeChooser(parent, title, filters, chosen);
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
    QFileDialog *chooser = makeChooser(parent, title, filters, chosen);
    chooser->setFileMode(QFileDialog::ExistingFile);
    chooser->open();
}

} // namespace weir::ui
