#include "ui/browser/column_dialog.h"

#include "ui/browser/columns.h"
#include "ui/widgets/form_dialog.h"

#include <QLineEdit>
#include <QListWidget>

namespace weir::ui {

void chooseColumns(QWidget *parent, const LetterSource &source, const QStringList &offered,
                   const std::function<void()> &chosen)
{
    auto *dialog = new FormDialog(
        QObject::tr("Columns"),
        QObject::tr("Tick what the list is to show. The JSON fields and properties are those of "
                    "the selected message. Weir remembers the choice for this queue."),
        QObject::tr("Show these"), parent);
    const QStringList usual = columns::usual(source.areActive);
    const QStringList shown = columns::chosenFor(source);
    QStringList all = usual + shown + offered;
    all.removeDuplicates();
    auto *list = dialog->add(QObject::tr("Show"), new QListWidget);
    list->setMinimumSize(560, 380);
    list->setSpacing(4);
    for (const QString &id : all)
        (new QListWidgetItem(columns::headingOf(id), list))
            ->setCheckState(shown.contains(id) ? Qt::Checked : Qt::Unchecked);
    QLineEdit *other =
        dialog->addText(QObject::tr("Another"),
                        QObject::tr("A property's name, or a JSON field such as /order/id"));
    dialog->makeVerbDefault();

    QObject::connect(dialog, &FormDialog::submitted, dialog, [=] {
        QStringList ids;
        for (int row = 0; row < list->count(); ++row) {
            if (list->item(row)->checkState() == Qt::Checked)
                ids << all[row];
        }
        ids << other->text().trimmed();
        ids.removeAll(QString());
        ids.removeDuplicates();
        if (ids.empty())
            return dialog->showProblem(QObject::tr("Tick at least one column."));
        // The description takes the room that is left, so it stays last.
        if (ids.removeOne(QString(columns::description)))
            ids << columns::description;
        columns::remember(source, ids);
        dialog->accept();
        chosen();
    });
    dialog->resize(680, 590); // The layout's own minimum forgets that the explanation wraps.
    dialog->open();
}

} // namespace weir::ui
