#include "ui/browser/take_dialog.h"

#include "core/operations/deadletters/plan/active_selection.h"
#include "core/support/text.h"
#include "ui/dialogs/preview_dialog.h"
#include "ui/live/console.h"
#include "ui/live/job_board.h"
#include "ui/theme/figures.h"
#include "ui/widgets/form_dialog.h"

#include <QComboBox>
#include <QLineEdit>

namespace weir::ui {
namespace {

QComboBox *makeOtherEntities(Console &console, const std::string &entity)
{
    auto *box = new QComboBox;
    box->setEditable(true);
    for (const dialect::EntityStatus &other : console.knownEntities()) {
        if (other.settings.path != entity)
            box->addItem(qt(other.settings.path));
    }
    box->setCurrentIndex(-1);
    return box;
}

FormDialog *makeMovingForm(const Taking &taking, const std::string &busName, QWidget *parent)
{
    const QString what = taking.sequences.empty()
                             ? FormDialog::tr("messages")
                             : countText(std::ssize(taking.sequences), "message");
    return new FormDialog(
        FormDialog::tr("Move %1 from %2 on %3").arg(what, qt(taking.entity), qt(busName)),
        FormDialog::tr("Each active message is saved here first. Scheduled and deferred messages "
                       "stay, and so do dead letters."),
        FormDialog::tr("Preview"), parent);
}

std::string trimmedTextOf(const QLineEdit *field)
{
    return field ? field->text().trimmed().toStdString() : std::string();
}

void previewTaking(Console &console, QWidget *parent, const deadletters::Request &request,
                   std::vector<std::int64_t> sequences,
                   const std::function<void(const QString &)> &notify)
{
    auto *dialog = new PreviewDialog(console, request, std::move(sequences), parent);
    QObject::connect(
        dialog, &QDialog::accepted, parent,
        [&console, parent, notify, entity = request.source.entity] {
            notify(FormDialog::tr(
                "The job has started. History shows it, and can restore its messages."));
            auto *listener = new QObject(parent);
            QObject::connect(
                &console.jobs(), &JobBoard::jobEnded, listener,
                [&console, listener, notify, entity](const deadletters::JobRecord &job) {
                    if (!job.request.areActive
                        || !equalIgnoringCase(job.request.source.entity, entity))
                        return;
                    listener->deleteLater();
                    console.refreshCounts();
                    notify(qt(fmt::format("{}: {}. {}", titleOf(job.request), job.counts.summary(),
                                          job.note)));
                });
        });
    dialog->open();
}

} // namespace

void askToTake(Console &console, QWidget *parent, const Taking &taking,
               const std::function<void(const QString &notice)> &notify)
{
    const dialect::Address source = dialect::Address::parse(taking.entity);
    if (!taking.moves)
        return previewTaking(
            console, parent,
            {.action = deadletters::Action::Discard, .source = source, .areActive = true},
            {taking.sequences.begin(), taking.sequences.end()}, notify);
    const auto workspace = console.workspace();
    FormDialog *form = makeMovingForm(taking, workspace->busName(), parent);
    QComboBox *to = form->add(FormDialog::tr("To"), makeOtherEntities(console, taking.entity));
    QLineEdit *text = nullptr;
    QLineEdit *where = nullptr;
    if (taking.sequences.empty()) {
        text = form->addText(FormDialog::tr("Containing"), FormDialog::tr("Any text"));
        where = form->addText(FormDialog::tr("Filter"),
                              FormDialog::tr("Every message, or such as region = 'EU'"));
    }
    form->makeVerbDefault();
    const auto openPreview = [&console, parent, notify](const deadletters::Request &request,
                                                        const deadletters::Listing &listing) {
        previewTaking(console, parent, request, listing.sequences, notify);
    };
    QObject::connect(
        form, &FormDialog::submitted, form, [=, task = std::make_shared<BackgroundTask>()] {
            const deadletters::Request request{.action = deadletters::Action::Replay,
                                               .source = source,
                                               .to = to->currentText().trimmed().toStdString(),
                                               .areActive = true};
            form->showBusy();
            task->start(
                [workspace, request, sequences = taking.sequences, filter = trimmedTextOf(where),
                 wanted = trimmedTextOf(text)](
                    const std::stop_token &stop) -> Result<deadletters::Listing> {
                    WEIR_ASSIGN(auto query, deadletters::Query::parse(filter, wanted));
                    query.sequences = sequences;
                    return deadletters::selectActive(
                        *workspace, request.source, query, [](std::int64_t) {}, stop);
                },
                [form, openPreview, request](const Result<deadletters::Listing> &listing) {
                    if (!listing)
                        return form->showProblem(qt(listing.error().message));
                    form->accept();
                    openPreview(request, *listing);
                });
        });
    form->open();
}

} // namespace weir::ui
