#include "ui/pages/dead_letters/letter_actions.h"

#include "core/message/bodies/content.h"
#include "core/operations/deadletters/history/export.h"
#include "ui/browser/letter_list.h"
#include "ui/dialogs/preview_dialog.h"
#include "ui/live/console.h"
#include "ui/live/letter_browser.h"
#include "ui/pages/dead_letters/edit_dialog.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/file_choice.h"

#include <QAction>
#include <QWidget>

namespace weir::ui {

using deadletters::Action;
using deadletters::Request;

LetterActions::LetterActions(Console &console, const LetterBrowser &browser, LetterList &list,
                             QWidget *page)
    : QObject(page), m_console(console), m_browser(browser), m_list(list), m_page(page)
{
    m_replay = makeAction(this, {"replay", {}, icon("replay", Ink::Accent), "Ctrl+Return"},
                          [this] { preview(Action::Replay); });
    m_edit = makeAction(this, {"edit", tr("Edit…"), icon("edit"), "Ctrl+E"}, [this] { edit(); });
    m_discard = makeAction(this, {"discard", tr("Discard…"), icon("discard"), "Ctrl+D"},
                           [this] { preview(Action::Discard); });
    m_export = makeAction(this, {"export", tr("Export the selection…"), {}, "Ctrl+S"}, [this] {
        chooseFileToSave(m_page, tr("Export dead letters"), "dead-letters.jsonl",
                         {tr("JSON Lines, exact (*.jsonl)"), tr("CSV for a spreadsheet (*.csv)")},
                         [this](const QString &path) { exportTo(path); });
    });
    m_saveBody = makeAction(this, {"saveBody", tr("Save this body…")}, [this] {
        chooseFileToSave(m_page, tr("Save the body"), "body", {},
                         [this](const QString &path) { saveBodyTo(path); });
    });
    m_import = makeAction(this, {"import", tr("Import messages…"), {}, "Ctrl+I"}, [this] {
        chooseFileToOpen(m_page, tr("Import messages"),
                         {tr("Exports and Service Bus Explorer files (*.jsonl *.json *.txt)"),
                          tr("All files (*)")},
                         [this](const QString &path) { importFrom(path); });
    });
    page->addActions(onMessages() + onFiles());
    connect(&list, &LetterList::selectionChanged, this, &LetterActions::follow);
    follow();
}

void LetterActions::follow()
{
    const qsizetype count = m_list.selectedCount();
    setActionText(m_replay, count == 0 ? tr("Replay…") : tr("Replay %1…").arg(countText(count)));
    for (QAction *action : {m_replay, m_edit, m_discard, m_export, m_saveBody})
        action->setEnabled(count > 0);
    m_import->setEnabled(!m_console.workspace()->isReadOnly());
}

void LetterActions::preview(Action action)
{
    (new PreviewDialog(m_console, {action, m_browser.source().queue}, m_list.selected(), m_page))
        ->open();
}

void LetterActions::edit()
{
    using Subject = EditDialog::Subject;
    const LetterSource source = m_browser.source();
    const std::vector<std::int64_t> sequences = m_list.selected();
    const std::int64_t current = m_list.current().value_or(sequences.front());
    m_editTask.start(
        [source, count = std::ssize(sequences),
         sample = std::ranges::binary_search(sequences, current) ? current : sequences.front()](
            const std::stop_token &) -> Result<Subject> {
            const Result<Message> letter = source.letter(sample);
            if (count == 1)
                return letter.map(Subject::of);
            return Subject{.count = count,
                           .sample = letter.map(SampleBody::of).value_or(SampleBody())};
        },
        [this, source, sequences](const Result<Subject> &subject) {
            if (!subject)
                return report(Failure(subject.error()));
            auto *dialog = new EditDialog(*subject, m_page);
            connect(dialog, &EditDialog::edited, this,
                    [this, source, sequences, dialog](const deadletters::Edit &edit) {
                        auto *next = new PreviewDialog(
                            m_console, {Action::Replay, source.queue, {}, edit}, sequences, dialog);
                        connect(next, &QDialog::accepted, dialog, &QDialog::accept);
                        next->open();
                    });
            dialog->open();
        });
}

void LetterActions::exportTo(const QString &path)
{
    emit finished(tr("Exporting…"), {});
    m_fileTask.start(
        [source = m_browser.source(), sequences = m_list.selected(),
         path](const std::stop_token &stop) -> Result<QString> {
            WEIR_ASSIGN(const deadletters::Cache cache, source.cache());
            WEIR_ASSIGN(auto file, deadletters::LetterExport::create(path.toStdString()));
            WEIR_TRY(cache.read(sequences, [&](const Message &letter) {
                file.add(letter);
                return stop.stop_requested() ? fail(ErrorKind::Cancelled, "Stopped.") : Result<>();
            }));
            WEIR_ASSIGN(const std::int64_t count, file.finish());
            return tr("Exported %1 to %2.").arg(countText(count, "dead letter"), path);
        },
        [this](const Result<QString> &outcome) { report(outcome); });
}

void LetterActions::saveBodyTo(const QString &path)
{
    m_fileTask.start(
        [source = m_browser.source(), sequence = m_list.current().value_or(0),
         path](const std::stop_token &) -> Result<QString> {
            WEIR_ASSIGN(const Message letter, source.letter(sequence));
            WEIR_ASSIGN(const auto file, files::OutputFile::create(path.toStdString()));
            file->write(bodies::Content::of(letter).bytes);
            WEIR_TRY(file->finish());
            return tr("Saved the body as %1.").arg(path);
        },
        [this](const Result<QString> &outcome) { report(outcome); });
}

void LetterActions::importFrom(const QString &path)
{
    Request request{.action = Action::Import,
                    .to = m_browser.source().queue.entity,
                    .file = path.toStdString()};
    if (request.to.empty() && !m_console.bus().entities.empty())
        request.to = m_console.bus().entities.front().settings.path;
    (new PreviewDialog(m_console, std::move(request), {}, m_page))->open();
}

void LetterActions::report(const Result<QString> &outcome)
{
    emit finished(outcome.value_or(QString()), problemText(outcome));
}

} // namespace weir::ui
