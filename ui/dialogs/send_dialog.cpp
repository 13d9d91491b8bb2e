#include "ui/dialogs/send_dialog.h"

#include "core/operations/feeds/key_change.h"
#include "core/project/workspace/workspace.h"
#include "core/support/json/node.h"
#include "ui/dialogs/forecast_tiles.h"
#include "ui/dialogs/known_feeds.h"
#include "ui/dialogs/reading_form.h"
#include "ui/live/crew_changes.h"
#include "ui/theme/figures.h"
#include "ui/widgets/card.h"
#include "ui/widgets/form_dialog.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"
#include "ui/widgets/window_size.h"

#include <QComboBox>
#include <QFileInfo>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QScreen>

namespace weir::ui {
namespace {

/// Fills the table with the feed's first messages: a column for each field, or a row for each file.
void showPreview(const feeds::CheckedFeed &checked, TextTableModel &table)
{
    constexpr qsizetype maxColumns = 40;
    QStringList headings;
    QList<QStringList> rows;
    for (const Message &message : checked.sample) {
        const std::string body = message.body().bytes;
        if (!checked.feed.isKeyed()) {
            headings = {QObject::tr("File"), QObject::tr("Size"), QObject::tr("Content")};
            rows.append({cellText(checked.files[rows.size()].name),
                         countText(std::ssize(body), "byte"), cellText(body)});
            continue;
        }
        QStringList &row = rows.emplace_back();
        const json::Node record = json::parse(body).value_or(json::Node());
        for (const json::Node &member : record.children) {
            const QString name = cellText(member.name);
            if (!headings.contains(name) && headings.size() < maxColumns)
                headings << name;
            row.resize(headings.size());
            if (const qsizetype column = headings.indexOf(name); column >= 0)
                row[column] = cellText(member.isContainer() ? json::compact(member) : member.text);
        }
    }
    table.setTable(headings, rows);
}

/// A folder goes to a topic that consumers read, if there is one. All else goes to the first stage.
QString suggestDestination(const QString &path, const project::Project &project)
{
    for (const project::ConsumerSettings &consumer : project.consumers) {
        const std::string entity = dialect::topLevelEntity(consumer.from);
        if (entity != consumer.from && QFileInfo(path).isDir())
            return qt(entity);
    }
    const std::vector<std::string> inputs = project.stageInputs();
    return inputs.empty() ? QString() : qt(dialect::topLevelEntity(inputs.front()));
}

} // namespace

SendDialog::SendDialog(Console &console, const QStringList &paths, QWidget *parent)
    : QDialog(parent), m_console(console), m_paths(paths),
      m_share(std::make_shared<Guarded<double>>()), m_destination(new QComboBox),
      m_process(new QComboBox),
      m_snapshot(makeCheckBox(tr("A whole snapshot: every key that it lacks is gone"), "snapshot")),
      m_forecast(new ForecastTiles), m_preview(new Table(tr("Preview"), &m_previewModel)),
      m_problem(makeBanner("problem")), m_warnings(makeBanner("notice")),
      m_status(makeShrinkingLabel("muted")), m_progress(new QProgressBar),
      m_cancel(makeButton(tr("Cancel"), "", "cancel")),
      m_send(makeButton(tr("Send"), "primary", "send"))
{
    setWindowTitle(tr("Send a feed"));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(sizeWithin(screen()->availableSize(), {960, 660}));
    makeLayout();

    m_checkTimer.setSingleShot(true);
    m_checkTimer.setInterval(Milliseconds(300));
    m_checkTimer.callOnTimeout(this, &SendDialog::check);
    m_progressTimer.callOnTimeout(this,
                                  [this] { m_progress->setValue(int(m_share->copy() * 100)); });
    m_progressTimer.start(Milliseconds(100));

    connect(m_destination, &QComboBox::currentIndexChanged, this, &SendDialog::invalidate);
    connect(m_process, &QComboBox::editTextChanged, this, &SendDialog::invalidate);
    connect(m_snapshot, &QCheckBox::toggled, this, &SendDialog::invalidate);
    connect(m_reading, &ReadingForm::changed, this, &SendDialog::invalidate);
    connect(m_cancel, &QPushButton::clicked, this, &SendDialog::reject);
    connect(m_send, &QPushButton::clicked, this, &SendDialog::askAboutKey);
    readKnownProcesses();
}

void SendDialog::reject()
{
    if (m_isSending)
        m_task.requestStop();
    else
        QDialog::reject();
}

QWidget *SendDialog::makeForm()
{
    for (const dialect::EntitySettings &entity : m_console.workspace()->project().entities) {
        if (entity.kind != dialect::EntityKind::Subscription)
            m_destination->addItem(qt(entity.path));
    }
    const project::Project reported = crewOf(m_console).outline();
    for (const std::string &input : reported.stageInputs()) {
        if (const QString entity = qt(dialect::topLevelEntity(input));
            m_destination->findText(entity) < 0)
            m_destination->addItem(entity);
    }
    const bool isOwn = m_console.workspace()->hasChosenProject() || reported.stageInputs().empty();
    m_destination->setCurrentText(
        suggestDestination(m_paths.front(), isOwn ? m_console.workspace()->project() : reported));
    m_process->setEditable(true);
    m_process->setInsertPolicy(QComboBox::NoInsert);
    m_process->setCompleter(nullptr);
    m_process->lineEdit()->setPlaceholderText(tr("The same each day"));
    m_process->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_destination->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_reading = new ReadingForm(
        m_paths.front(), true,
        {captioned(tr("Send to"), m_destination), captioned(tr("Process"), m_process)});
    return holderOf(makeColumn({m_reading, m_snapshot}, {.spacing = 10}));
}

void SendDialog::makeLayout()
{
    m_form = makeForm();
    m_status->setObjectName("status");
    m_progress->setTextVisible(false);
    const QString what = m_paths.size() == 1 ? QFileInfo(m_paths.front()).fileName()
                                             : countText(m_paths.size(), "file");
    QLabel *title = makeShrinkingLabel(
        "title", tr("Send %1 to %2").arg(what, qt(m_console.workspace()->busName())));
    auto *card = new Card(tr("Preview"));
    card->addContent(m_preview);

    QBoxLayout *buttons = makeRow({{m_status, 1}, m_cancel, m_send});
    setLayout(makeColumn(
        {title, m_form, m_problem, m_warnings, m_forecast, {card, 1}, m_progress, buttons},
        {.margins = {18, 16, 18, 16}, .spacing = 12}));
}

void SendDialog::readKnownProcesses()
{
    m_form->setEnabled(false);
    m_send->setEnabled(false);
    const auto read = [workspace = m_console.workspace(), crew = crewOf(m_console),
                       path = m_paths.front()](const std::stop_token &stop) {
        return knownFeeds(*workspace, crew, path, stop);
    };
    m_processesTask.start(read, [this](const std::vector<feeds::RememberedFeed> &known) {
        m_known = known;
        for (const feeds::RememberedFeed &feed : known)
            m_process->addItem(QString::fromStdString(feed.process));
        m_process->setEditText(QString::fromStdString(suggestProcess(m_paths.front(), known)));
        if (!recallSettings())
            m_reading->read({});
    });
}

bool SendDialog::recallSettings()
{
    const std::string process = m_process->currentText().trimmed().toStdString();
    if (std::exchange(m_recalledProcess, process) == process)
        return false;
    const auto known = std::ranges::find(m_known, process, &feeds::RememberedFeed::process);
    const bool hasSettings = known != m_known.end() && !known->records.keyFields.empty();
    // That another process comes in snapshots says nothing of this one.
    if (std::exchange(m_hasRecalled, hasSettings) || hasSettings)
        m_snapshot->setChecked(hasSettings && known->isSnapshot);
    if (known != m_known.end() && !QFileInfo(m_paths.front()).isDir()) {
        const QString entity = qt(known->entity);
        if (m_destination->findText(entity) < 0) {
            m_destination->addItem(entity);
            m_strangeEntities << entity;
        }
        m_destination->setCurrentText(entity);
    }
    if (!hasSettings)
        return false;
    m_reading->read(known->records);
    return true;
}

void SendDialog::invalidate()
{
    m_task.abandon();
    m_forecast->clear();
    m_checked.reset();
    m_checkTimer.start();
    updateControls();
}

void SendDialog::check()
{
    if (m_reading->isReading() || (!m_reading->isWholeFiles() && recallSettings()))
        return;
    m_checkTimer.stop();
    const feeds::Feed wanted = feed();
    if (!m_reading->isWholeFiles() && (!wanted.isKeyed() || wanted.process.empty()))
        return showWhatIsMissing();
    m_preview->setEmptyText(tr("Checking the whole feed…"));
    const auto work = [wanted, workspace = m_console.workspace(), entity = destination(),
                       progress = beginProgress(tr("Checking…"))](const std::stop_token &stop) {
        return feeds::check(wanted, *workspace, entity, progress, stop);
    };
    m_task.start(work, [this](const auto &checked) { showChecked(checked); });
    updateControls();
}

void SendDialog::showWhatIsMissing()
{
    const QString wish = !m_reading->problem().isEmpty()
                             ? tr("Mend the file, or change the settings above.")
                         : feed().isKeyed() ? tr("Name the process.")
                                            : tr("Choose the fields that identify a record.");
    setBanner(m_problem, m_reading->problem());
    m_previewModel.setTable({});
    m_preview->setEmptyText(wish);
    m_status->setText(tr("Nothing was sent."));
}

void SendDialog::showChecked(const Result<feeds::CheckedFeed> &checked)
{
    if (checked) {
        m_checked = *checked;
        m_forecast->foresee(m_console, *checked, destination());
        const QString all = countText(checked->messages, "message");
        const std::int64_t shown = std::ssize(checked->sample);
        m_status->setText(shown < checked->messages
                              ? tr("Checked %1; the first %2 are shown.").arg(all, countText(shown))
                              : tr("Checked %1.").arg(all));
    } else {
        m_status->setText(tr("Nothing was sent."));
    }
    showPreview(checked.value_or(feeds::CheckedFeed()), m_previewModel);
    m_preview->resizeColumnsToContents();
    for (int column = 0; column < m_previewModel.columnCount(); ++column)
        m_preview->setColumnWidth(column, std::min(m_preview->columnWidth(column) + 8, 260));
    m_preview->setEmptyText(checked ? tr("The feed has no records.")
                                    : tr("Mend the file, or change the settings above."));
    setBanner(m_problem, problemText(checked));
    updateControls();
}

void SendDialog::askAboutKey()
{
    const auto look = [checked = *m_checked, workspace = m_console.workspace(),
                       entity = destination()](const std::stop_token &stop) {
        return feeds::keyChangeOf(checked, *workspace, entity, stop);
    };
    m_task.start(look, [this](const std::optional<std::string> &change) {
        updateControls();
        if (!change)
            return confirmOnProduction();
        QString consequence = qt(*change);
        if (m_checked->feed.isSnapshot)
            consequence +=
                tr(" This is a snapshot, so all the old keys then count as gone: a stage "
                   "with deletions deletes them, or holds them for approval.");
        confirm(this, tr("Send %1 with another key?").arg(qt(m_checked->feed.process)), consequence,
                tr("Send with this key"), [this] { confirmOnProduction(); });
    });
    updateControls();
}

void SendDialog::confirmOnProduction()
{
    if (!m_console.workspace()->isProduction())
        return send();
    confirmByName(this, m_send->text(), m_destination->currentText(), tr("Send"),
                  [this] { send(); });
}

void SendDialog::send()
{
    m_isSending = true;
    m_forecast->abandon();
    const auto work = [checked = *m_checked, workspace = m_console.workspace(),
                       entity = destination(),
                       progress = beginProgress(tr("Sending…"))](const std::stop_token &stop) {
        return feeds::send(checked, *workspace, entity, progress, stop);
    };
    m_task.start(work, [this](const feeds::SendReport &report) { showSent(report); });
    updateControls();
}

void SendDialog::showSent(const feeds::SendReport &report)
{
    m_isSending = false;
    m_console.refreshCounts();
    const QString all = countText(m_checked->messages, "message");
    if (!report.outcome) {
        setBanner(m_problem, qt(report.outcome.error().message));
        m_status->setText(tr("Sent the first %1 of %2.").arg(countText(report.sent), all));
        return updateControls();
    }
    if (m_checked->feed.isKeyed())
        emit processSent(m_checked->feed.process);
    const bool engineRuns = m_console.engineState() == Console::EngineState::Running
                            || !m_console.teamFigures().running().empty();
    m_status->setText(tr("Sent %1 to %2.").arg(all, m_destination->currentText())
                      + (engineRuns ? QString() : tr(" Start the engine to process them.")));
    m_progress->setValue(100);
    m_progressTimer.stop();
    m_send->hide();
    m_cancel->setText(tr("Close"));
    m_cancel->setFocus();
}

feeds::Feed SendDialog::feed() const
{
    feeds::Feed feed;
    for (const QString &path : m_paths)
        feed.paths.push_back(path.toStdString());
    if (!m_reading->isWholeFiles()) {
        feed.process = m_process->currentText().trimmed().toStdString();
        feed.records = m_reading->options();
        feed.isSnapshot = m_snapshot->isChecked();
    }
    return feed;
}

std::string SendDialog::destination() const
{
    return m_destination->currentText().toStdString();
}

feeds::Progress SendDialog::beginProgress(const QString &activity)
{
    setBanner(m_problem, {});
    m_status->setText(activity);
    m_share = std::make_shared<Guarded<double>>();
    return [share = m_share](std::int64_t done, std::int64_t total) {
        share->set(double(done) / double(std::max<std::int64_t>(total, 1)));
    };
}

QString SendDialog::warnings() const
{
    QStringList lines;
    if (m_strangeEntities.contains(m_destination->currentText()))
        lines << tr("The last feed went to %1, which is missing from the open project. Open its "
                    "project, or choose another destination.")
                     .arg(m_destination->currentText());
    if (!m_checked)
        return lines.join('\n');
    for (const std::string &warning :
         feeds::warningsFor(*m_checked, m_console.workspace()->project(), destination()))
        lines << qt(warning);
    const QString process = qt(m_checked->feed.process);
    if (!process.isEmpty() && m_process->count() > 0 && m_process->findText(process) < 0)
        lines << tr("“%1” is a new process, so every record goes out as new. To compare with an "
                    "earlier feed, pick its process.")
                     .arg(process);
    return lines.join('\n');
}

void SendDialog::updateControls()
{
    setBanner(m_warnings, warnings());
    const bool isReady = m_checked && m_checked->messages > 0 && m_destination->count() > 0;
    m_form->setEnabled(!m_isSending);
    m_process->setEnabled(!m_reading->isWholeFiles());
    m_snapshot->setEnabled(!m_reading->isWholeFiles());
    m_progress->setVisible(m_task.isRunning());
    m_cancel->setText(m_isSending ? tr("Stop") : tr("Cancel"));
    m_send->setEnabled(isReady && !m_task.isRunning());
    m_send->setText(
        isReady ? tr("Send %1 to %2")
                      .arg(countText(m_checked->messages, "message"), m_destination->currentText())
                : tr("Send"));
}

} // namespace weir::ui
