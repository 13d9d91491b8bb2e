#include "ui/browser/take_dialog.h"

#include "core/operations/deadletters/plan/active_selection.h"
#include "ui/dialogs/preview_dialog.h"
#include "ui/live/console.h"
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

FormDialog *makeTakingForm(const Taking &taking, const std::string &busName, QWidget *parent)
{
    const QString what = taking.sequences.empty()
                             ? FormDialog::tr("messages")
                             : countText(std::ssize(taking.sequences), "message");
    return new FormDialog(
        (taking.moves ? FormDialog::tr("Move %1 from %2 on %3")
                      : FormDialog::tr("Purge %1 from %2 on %3"))
            .arg(what, qt(taking.entity), qt(busName)),
        FormDialog::tr("Each active message is saved here first. Scheduled and deferred messages "
                       "stay, and so do dead letters."),
        FormDialog::tr("Preview"), parent);
}

std::string trimmedTextOf(const QLineEdit *field)
{
    return field ? field->text().trimmed().toStdString() : std::string();
}

} // namespace

void askToTake(Console &console, QWidget *parent, const Taking &taking,
               const std::function<void(const QString &notice)> &started)
{
    const auto workspace = console.workspace();
    FormDialog *form = makeTakingForm(taking, workspace->busName(), parent);
    QComboBox *to = taking.moves
                        ? form->add(FormDialog::tr("To"), makeOtherEntities(console, taking.entity))
                        : nullptr;
    QLineEdit *text = nullptr;
    QLineEdit *where = nullptr;
    if (taking.sequences.empty()) {
        text = form->addText(FormDialog::tr("Containing"), FormDialog::tr("Any text"));
        where = form->addText(FormDialog::tr("Filter"),
                              FormDialog::tr("Every message, or such as region = 'EU'"));
    }
    if (!taking.moves && !workspace->isProduction()) { // There the preview asks for it.
        form->requireName(qt(taking.entity), false);
        form->findChildren<QLineEdit *>().back()->setFocus(); // Or the name becomes a filter.
    }
    form->makeVerbDefault();
    const auto openPreview = [&console, parent, started](const deadletters::Request &request,
                                                         const deadletters::Listing &listing) {
        auto *dialog = new PreviewDialog(console, request, listing.sequences, parent);
        QObject::connect(dialog, &QDialog::accepted, parent, [started] {
            started(FormDialog::tr(
                "The job has started. History shows it, and can restore its messages."));
        });
        dialog->open();
    };
    QObject::connect(
        form, &FormDialog::submitted, form, [=, task = std::make_shared<BackgroundTask>()] {
            const deadletters::Request request{
                .action = taking.moves ? deadletters::Action::Replay : deadletters::Action::Discard,
                .source = dialect::Address::parse(taking.entity),
                .to = to ? to->currentText().trimmed().toStdString() : std::string(),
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
