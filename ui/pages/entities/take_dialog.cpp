#include "ui/pages/entities/take_dialog.h"

#include "core/operations/deadletters/plan/active_selection.h"
#include "ui/dialogs/preview_dialog.h"
#include "ui/live/console.h"
#include "ui/theme/figures.h"
#include "ui/widgets/form_dialog.h"

#include <QComboBox>
#include <QLineEdit>

namespace weir::ui {
namespace {

void previewTaking(const EditContext &editContext, const deadletters::Request &request,
                   const std::vector<std::int64_t> &sequences)
{
    auto *dialog = new PreviewDialog(editContext.console, request, sequences, editContext.parent);
    QObject::connect(dialog, &QDialog::accepted, editContext.parent, [editContext] {
        editContext.done(
            FormDialog::tr("The job has started. History shows it, and can restore its messages."));
    });
    dialog->open();
}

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

} // namespace

void askToTake(const EditContext &editContext, const std::string &entity, bool moves)
{
    const auto workspace = editContext.console.workspace();
    auto *form = new FormDialog(
        (moves ? FormDialog::tr("Move messages from %1 on %2") : FormDialog::tr("Purge %1 on %2"))
            .arg(qt(entity), qt(workspace->busName())),
        FormDialog::tr("Each active message is saved here first. Scheduled and deferred messages "
                       "stay, and so do dead letters."),
        FormDialog::tr("Preview"), editContext.parent);
    QComboBox *to =
        moves ? form->add(FormDialog::tr("To"), makeOtherEntities(editContext.console, entity))
              : nullptr;
    QLineEdit *text = form->addText(FormDialog::tr("Containing"), FormDialog::tr("Any text"));
    QLineEdit *where = form->addText(FormDialog::tr("Filter"),
                                     FormDialog::tr("Every message, or such as region = 'EU'"));
    if (!moves && !workspace->isProduction()) { // There the preview asks for it.
        form->requireName(qt(entity), false);
        form->findChildren<QLineEdit *>().back()->setFocus(); // Or the name becomes a filter.
    }
    form->makeVerbDefault();
    QObject::connect(
        form, &FormDialog::submitted, form, [=, task = std::make_shared<BackgroundTask>()] {
            const deadletters::Request request{
                .action = moves ? deadletters::Action::Replay : deadletters::Action::Discard,
                .source = dialect::Address::parse(entity),
                .to = to ? to->currentText().trimmed().toStdString() : std::string(),
                .areActive = true};
            form->showBusy();
            task->start(
                [workspace, request, filter = where->text().trimmed().toStdString(),
                 wanted = text->text().trimmed().toStdString()](
                    const std::stop_token &stop) -> Result<deadletters::Listing> {
                    WEIR_ASSIGN(const auto query, deadletters::Query::parse(filter, wanted));
                    return deadletters::selectActive(
                        *workspace, request.source, query, [](std::int64_t) {}, stop);
                },
                [form, editContext, request](const Result<deadletters::Listing> &listing) {
                    if (!listing)
                        return form->showProblem(qt(listing.error().message));
                    form->accept();
                    previewTaking(editContext, request, listing->sequences);
                });
        });
    form->open();
}

} // namespace weir::ui
