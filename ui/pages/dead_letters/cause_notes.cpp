#include "ui/pages/dead_letters/cause_notes.h"

#include "ui/theme/figures.h"
#include "ui/widgets/form_dialog.h"

#include <QLineEdit>

namespace weir::ui {

CauseNotes::CauseNotes(std::shared_ptr<const workspace::Workspace> workspace, QWidget *page)
    : QObject(page), m_workspace(std::move(workspace)), m_page(page)
{}

void CauseNotes::read()
{
    using deadletters::TeamView;
    m_reader.start(
        [workspace = m_workspace](const std::stop_token &stop) {
            return TeamView::read(*workspace, TeamView::Scope::NotesOnly, stop);
        },
        [this](const TeamView &view) {
            m_view = view;
            emit changed();
        });
}

void CauseNotes::edit(const dialect::Address &queue, const deadletters::Cause &cause)
{
    auto *form = new FormDialog(
        tr("A note on %1").arg(cause.reason.empty() ? tr("this cause") : qt(cause.reason)),
        tr("%1\n\nIt shows beside the cause, and as a warning in the preview of each job on these "
           "dead letters. Leave it empty to clear it.")
            .arg(qt(cause.pattern)),
        tr("Save"), m_page);
    QLineEdit *field = form->add(tr("Note"), makeNoteField());
    field->setPlaceholderText(tr("Waiting for the fix, do not replay"));
    if (const deadletters::CauseNote *old = m_view.noteOn(queue, cause))
        field->setText(QString::fromStdString(old->text));
    form->makeVerbDefault();
    connect(form, &FormDialog::submitted, form,
            [this, form, field, blank = deadletters::CauseNote::on(queue, cause),
             task = std::make_shared<BackgroundTask>()] {
                deadletters::CauseNote note = blank;
                note.text = field->text().trimmed().toStdString();
                form->showBusy();
                task->start(
                    [workspace = m_workspace, note](const std::stop_token &) {
                        std::vector notes{note};
                        return deadletters::saveCauseNotes(*workspace, notes);
                    },
                    [this, form, clears = note.text.empty()](const Result<std::string> &caveat) {
                        if (!caveat)
                            return form->showProblem(problemText(caveat));
                        const QString done =
                            clears ? tr("The note is cleared.") : tr("The note is saved.");
                        emit saved((done + ' ' + qt(*caveat)).trimmed());
                        read();
                        form->accept();
                    });
            });
    form->open();
}

} // namespace weir::ui
