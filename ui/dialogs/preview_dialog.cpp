#include "ui/dialogs/preview_dialog.h"

#include "core/operations/deadletters/plan/active_selection.h"
#include "core/operations/deadletters/plan/preview_text.h"
#include "core/operations/entities/recorded.h"
#include "core/support/text.h"
#include "ui/live/console.h"
#include "ui/live/job_board.h"
#include "ui/theme/figures.h"
#include "ui/widgets/form_dialog.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/window_size.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QScreen>
#include <QScrollArea>
#include <QSpinBox>

namespace weir::ui {
namespace {

using namespace deadletters;

QSpinBox *makePaceBox(const QString &name, int value, int largest, const QString &suffix = {})
{
    QSpinBox *box = makeSpinBox(1, largest, value, suffix);
    box->setAccessibleName(name);
    box->setFixedWidth(84);
    return box;
}

QWidget *makeFactSheet(const std::vector<Fact> &facts)
{
    auto *sheet = new QFrame;
    sheet->setProperty("role", "card");
    QGridLayout *grid = makeGrid(sheet, {16, 14, 16, 14}, 18, 9);
    grid->setColumnStretch(1, 1);
    int row = 0;
    for (const Fact &fact : facts) {
        QLabel *text =
            makeParagraph(std::array{"", "caution", "obstacle"}.at(std::size_t(fact.weight)),
                          qt(fact.label), qt(fact.text));
        text->setTextInteractionFlags(Qt::TextSelectableByMouse);
        grid->addWidget(makeLabel("muted", qt(fact.label)), row, 0, Qt::AlignTop);
        grid->addWidget(text, row++, 1);
    }
    grid->setRowStretch(row, 1);
    return sheet;
}

bool isPurge(const Request &request)
{
    return request.areActive && request.action == Action::Discard;
}

Result<Preview> previewOfPurge(const workspace::Workspace &workspace, const Request &request,
                               const std::vector<std::int64_t> &sequences,
                               const deadletters::Progress &progress, const std::stop_token &stop)
{
    Query query;
    query.sequences.insert(sequences.begin(), sequences.end());
    WEIR_ASSIGN(const Listing active,
                selectActive(workspace, request.source, query, progress, stop));
    WEIR_ASSIGN(Preview purge, preview(workspace, request, active.sequences, progress, stop));
    purge.cautions.insert(purge.cautions.end(), active.hints.begin(), active.hints.end());
    return purge;
}

std::vector<Fact> factsWhileWorking(const Request &request)
{
    QString text = PreviewDialog::tr("Reading the messages, and what other desks are doing.");
    if (request.skipsSuperseded())
        text += ' '
                + PreviewDialog::tr("If an engine elsewhere has their keys, it is asked which are "
                                    "superseded. It has 10 seconds to answer.");
    return {{.label = PreviewDialog::tr("Working").toStdString(), .text = text.toStdString()}};
}

} // namespace

PreviewDialog::PreviewDialog(Console &console, Request request, std::vector<std::int64_t> sequences,
                             QWidget *parent)
    : QDialog(parent), m_console(console), m_request(std::move(request)),
      m_sequences(std::make_shared<std::vector<std::int64_t>>(std::move(sequences))),
      m_headline(makeParagraph("title", "headline")), m_problem(makeBanner("problem")),
      m_state(makeLabel("muted", tr("Nothing has been changed yet."))),
      m_progress(new QProgressBar), m_facts(new QScrollArea), m_destination(new QComboBox),
      m_includeSuperseded(makeCheckBox(tr("Replay the superseded ones too"), "includeSuperseded")),
      m_acceptUnchecked(
          makeCheckBox(tr("Send those that could not be checked"), "acceptUnchecked")),
      m_acceptExtras(makeCheckBox(tr("Let the extra recipients have copies"), "acceptExtras")),
      m_applyRules(makeButton(tr("Change their rules now"), "", "applyRules")),
      m_hasTrial(makeCheckBox(tr("First a trial of"), "hasTrial")),
      m_trial(makePaceBox(tr("Trial size"), 5, 100'000)),
      m_trialWait(makePaceBox(tr("Trial wait"), 60, 86'400, " s")),
      m_hasRate(makeCheckBox(tr("At most"), "hasRate")),
      m_rate(makePaceBox(tr("Rate"), 50, 100'000, "/s")), m_note(makeNoteField()),
      m_confirmation(makeNameField()),
      m_proceed(
          makeButton(qt(m_request.verb()), m_request.sends() ? "primary" : "danger", "proceed"))
{
    setWindowTitle(tr("%1: preview").arg(qt(m_request.verb())));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(720, !m_request.edit.isEmpty() ? 560 : m_request.sends() ? 460 : 360);
    m_progress->setTextVisible(false);
    m_progress->setMaximum(int(m_sequences->size()));
    m_facts->setFrameShape(QFrame::NoFrame);
    m_facts->setWidgetResizable(true);

    setLayout(makeColumn({m_headline,
                          m_progress,
                          m_problem,
                          {m_facts, 1},
                          makeDestination(),
                          makePace(),
                          makeOptions(),
                          makeRow({makeLabel("", tr("Note")), {m_note, 1}}),
                          m_confirmation,
                          makeButtons()},
                         {.margins = {18, 16, 18, 14}, .spacing = 10}));
    m_confirmation->setVisible(needsName());
    connect(m_confirmation, &QLineEdit::textChanged, this, &PreviewDialog::showPreview);
    connect(&console, &Console::updated, this, [this] { m_progress->setValue(*m_done); });
    compute();
}

bool PreviewDialog::needsName() const
{
    return m_console.workspace()->isProduction() || isPurge(m_request);
}

QLayout *PreviewDialog::makeDestination()
{
    m_destination->setAccessibleName(tr("Send to"));
    if (m_request.action != Action::Import && !(m_request.areActive && m_request.removes()))
        m_destination->addItem(
            m_request.areSetAside ? tr("Where it is") : tr("Where each one failed"), QString());
    for (const dialect::EntityStatus &entity : m_console.knownEntities())
        m_destination->addItem(qt(entity.settings.path), qt(entity.settings.path));
    if (m_destination->findData(qt(m_request.to)) < 0)
        m_destination->addItem(qt(m_request.to), qt(m_request.to));
    m_destination->setCurrentIndex(m_destination->findData(qt(m_request.to)));
    connect(m_destination, &QComboBox::currentIndexChanged, this, &PreviewDialog::compute);

    QLabel *label = makeLabel("", tr("Send to"));
    if (!m_request.sends()) {
        label->hide();
        m_destination->hide();
    }
    return makeRow({label, {m_destination, 1}});
}

QLayout *PreviewDialog::makePace()
{
    constexpr std::size_t worthATrial = 20;
    m_hasTrial->setChecked(m_request.action == Action::Replay && !m_request.areActive
                           && m_sequences->size() >= worthATrial);
    QLabel *within = makeLabel("", tr("to be consumed within"));
    for (QWidget *widget : std::initializer_list<QWidget *>{m_hasTrial, m_trial, within,
                                                            m_trialWait, m_hasRate, m_rate}) {
        if (!m_request.sends())
            widget->hide();
    }
    for (QSpinBox *box : {m_trial, m_trialWait, m_rate})
        connect(box, &QSpinBox::valueChanged, this, &PreviewDialog::showPreview);
    return makeRow({m_hasTrial, m_trial, within, m_trialWait, filler, m_hasRate, m_rate});
}

QLayout *PreviewDialog::makeOptions()
{
    m_includeSuperseded->hide();
    m_acceptUnchecked->hide();
    m_acceptExtras->hide();
    connect(m_includeSuperseded, &QCheckBox::toggled, this, &PreviewDialog::compute);
    for (QCheckBox *box : {m_acceptUnchecked, m_acceptExtras, m_hasTrial, m_hasRate})
        connect(box, &QCheckBox::toggled, this, &PreviewDialog::showPreview);
    m_applyRules->hide();
    m_applyRules->setAutoDefault(false);
    connect(m_applyRules, &QPushButton::clicked, this, &PreviewDialog::applyRules);
    return makeColumn(
        {m_includeSuperseded, m_acceptUnchecked, makeRow({m_acceptExtras, filler, m_applyRules})});
}

QLayout *PreviewDialog::makeButtons()
{
    QPushButton *cancel =
        makeButton(m_request.areSetAside ? tr("Close") : tr("Cancel"), "", "cancel");
    // Where a name is needed, Enter does nothing until it is right.
    (needsName() ? m_proceed : cancel)->setDefault(true);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_proceed, &QPushButton::clicked, this, [this] {
        m_preview->request.operatorNote = m_note->text().trimmed().toStdString();
        m_console.jobs().start(std::exchange(m_preview, nullptr));
        accept();
    });
    QWidget *first = needsName() ? static_cast<QWidget *>(m_confirmation) : cancel;
    QTimer::singleShot(0, first, [first] { first->setFocus(); });
    return makeRow({{m_state, 1}, cancel, m_proceed});
}

void PreviewDialog::applyOptions(Request &request) const
{
    request.acceptsExtraRecipients = m_acceptExtras->isChecked();
    request.acceptsUnchecked = m_acceptUnchecked->isChecked();
    request.pace = {m_hasRate->isChecked() ? double(m_rate->value()) : 0,
                    m_hasTrial->isChecked() ? m_trial->value() : 0,
                    std::chrono::seconds(m_trialWait->value())};
}

void PreviewDialog::compute()
{
    m_preview.reset();
    m_request.to = m_destination->currentData().toString().toStdString();
    m_request.includesSuperseded = m_includeSuperseded->isChecked();
    m_acceptExtras->setChecked(false); // Consent is for the recipients that were named.
    m_acceptUnchecked->setChecked(false);
    m_headline->setText(tr("Working out what would happen…"));
    setBanner(m_problem, {});
    m_progress->setValue(0);
    m_progress->show();
    showPreview();

    m_done = std::make_shared<std::atomic<int>>();
    m_task.start(
        [workspace = m_console.workspace(), request = m_request, sequences = m_sequences,
         done = m_done](const std::stop_token &stop) {
            const auto progress = [&done](std::int64_t count) { *done = int(count); };
            return (isPurge(request)
                        ? previewOfPurge(*workspace, request, *sequences, progress, stop)
                        : preview(*workspace, request, *sequences, progress, stop))
                .map([](Preview &&result) { return std::make_shared<Preview>(std::move(result)); });
        },
        [this](const Result<std::shared_ptr<Preview>> &result) {
            m_progress->hide();
            m_preview = result.value_or(nullptr);
            if (!result) {
                m_headline->setText(tr("There is no preview"));
                setBanner(m_problem, qt(result.error().message));
            }
            showPreview();
            growToFitFacts();
        });
}

void PreviewDialog::growToFitFacts()
{
    layout()->activate();
    const int lacking =
        m_facts->widget()->heightForWidth(m_facts->viewport()->width()) - m_facts->height();
    const QRect available = screen()->availableGeometry();
    const int growth = sizeWithin(available.size(), size() + QSize(0, lacking)).height() - height();
    if (growth <= 0)
        return;
    const int overhang = frameGeometry().bottom() + growth - available.bottom();
    if (overhang > 0)
        move(x(), y() - overhang);
    resize(width(), height() + growth);
}

void PreviewDialog::applyRules()
{
    const std::vector<std::string> subscriptions =
        std::exchange(m_preview, nullptr)->extraRecipients();
    m_headline->setText(tr("Changing the rules…"));
    showPreview();
    const auto warning = std::make_shared<std::string>();
    const Remark remark{m_note->text().trimmed().toStdString(),
                        [warning](const std::string &problem) { *warning = problem; }};
    m_task.start(
        [workspace = m_console.workspace(), subscriptions, remark](const std::stop_token &stop) {
            return entities::applyReplayRules(*workspace, subscriptions, stop, remark);
        },
        [this, subscriptions, warning](const Result<> &outcome) {
            compute();
            setBanner(m_problem, outcome ? qt(*warning) : problemText(outcome));
            if (outcome)
                m_state->setText(tr("The rules of %1 have been changed.")
                                     .arg(countText(std::ssize(subscriptions), "subscription")));
        });
}

void PreviewDialog::showPreview()
{
    m_trial->setEnabled(m_hasTrial->isChecked());
    m_trialWait->setEnabled(m_hasTrial->isChecked());
    m_rate->setEnabled(m_hasRate->isChecked());
    m_proceed->setEnabled(false);
    m_applyRules->setEnabled(false);
    if (!m_preview)
        return m_facts->setWidget(makeFactSheet(
            m_progress->isHidden() ? std::vector<Fact>() : factsWhileWorking(m_request)));
    applyOptions(m_preview->request);
    const std::int64_t count = m_preview->counts.remaining();
    m_headline->setText(qt(headlineOf(*m_preview, m_console.workspace()->busName())));
    m_facts->setWidget(makeFactSheet(factsOf(*m_preview)));
    m_includeSuperseded->setVisible(m_request.action == Action::Replay
                                    && m_preview->superseded > 0);
    m_acceptUnchecked->setVisible(m_preview->request.skipsSuperseded() && m_preview->unchecked > 0);
    m_acceptExtras->setVisible(!m_preview->extras.empty());
    m_applyRules->setVisible(!m_preview->extras.empty());
    m_proceed->setText(qt(m_request.verb()) + ' ' + countText(count, "message"));
    const std::string &entity = m_preview->request.source.entity;
    m_confirmation->setPlaceholderText((m_console.workspace()->isProduction()
                                            ? tr("This is production. To go on, type %1")
                                            : tr("To go on, type %1"))
                                           .arg(qt(entity)));
    m_preview->confirmation = m_confirmation->text().trimmed().toStdString();
    const workspace::Workspace &workspace = *m_console.workspace();
    if (const Result<> allowed = workspace.checkWritable(); !allowed)
        return setBanner(m_problem, qt(allowed.error().message));
    const bool isConfirmed =
        !needsName()
        || equalIgnoringCase(dialect::pathOf(m_preview->confirmation), dialect::pathOf(entity));
    m_applyRules->setEnabled(isConfirmed);
    m_proceed->setEnabled(count > 0 && !m_preview->needsConsent()
                          && !m_preview->needsConsentToUnchecked() && isConfirmed);
}

} // namespace weir::ui
