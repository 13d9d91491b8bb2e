#include "ui/dialogs/send_dialog.h"

#include "core/project/workspace/workspace.h"
#include "core/support/files/records.h"
#include "core/support/json/node.h"
#include "ui/live/key_lookup.h"
#include "ui/theme/figures.h"
#include "ui/widgets/card.h"
#include "ui/widgets/form_dialog.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QComboBox>
#include <QFileInfo>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>
#include <QRegularExpression>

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
        if (checked.feed.keyField.empty()) {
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

/// "runways-day2.csv" gives "Runways", or a known process's spelling of that. It may be empty.
QString suggestProcess(const QString &path, const QStringList &known)
{
    // The same feed has another date, number or weekday in its name each day.
    static const QRegularExpression separator(R"([-_. ]+)");
    static const QRegularExpression dated(
        R"(^(day|week|v)?\d+$|^(mon|tues|wednes|thurs|fri|satur|sun)day$)",
        QRegularExpression::CaseInsensitiveOption);
    QStringList words = QFileInfo(path).completeBaseName().split(separator, Qt::SkipEmptyParts);
    words.removeIf([](const QString &word) { return word.contains(dated); });
    const QString name = words.join('-');
    for (const QString &process : known) {
        if (process.compare(name, Qt::CaseInsensitive) == 0)
            return process;
    }
    return name.left(1).toUpper() + name.mid(1);
}

/// The field most likely to be the key.
qsizetype suggestKey(const QStringList &fields)
{
    static const QRegularExpression usual("id|key|primary_?key",
                                          QRegularExpression::CaseInsensitiveOption);
    return std::max<qsizetype>(fields.indexOf(usual), 0);
}

} // namespace

SendDialog::SendDialog(Console &console, const QStringList &paths, QWidget *parent)
    : QDialog(parent), m_console(console), m_paths(paths),
      m_share(std::make_shared<Guarded<double>>()), m_destination(new QComboBox),
      m_process(new QComboBox), m_key(new QComboBox), m_encoding(new QComboBox),
      m_preview(new Table(tr("Preview"), &m_previewModel)), m_problem(makeBanner("problem")),
      m_warnings(makeBanner("notice")), m_status(makeShrinkingLabel("muted")),
      m_progress(new QProgressBar), m_cancel(makeButton(tr("Cancel"), "", "cancel")),
      m_send(makeButton(tr("Send"), "primary", "send"))
{
    setWindowTitle(tr("Send a feed"));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(920, 580);
    makeLayout();

    m_checkTimer.setSingleShot(true);
    m_checkTimer.setInterval(Milliseconds(300));
    m_checkTimer.callOnTimeout(this, &SendDialog::check);
    m_progressTimer.callOnTimeout(this,
                                  [this] { m_progress->setValue(int(m_share->copy() * 100)); });
    m_progressTimer.start(Milliseconds(100));

    connect(m_destination, &QComboBox::currentIndexChanged, this, &SendDialog::updateControls);
    connect(m_process, &QComboBox::editTextChanged, this, &SendDialog::invalidate);
    connect(m_key, &QComboBox::currentIndexChanged, this, &SendDialog::invalidate);
    connect(m_encoding, &QComboBox::currentIndexChanged, this, &SendDialog::readFields);
    connect(m_cancel, &QPushButton::clicked, this, &SendDialog::reject);
    connect(m_send, &QPushButton::clicked, this, [this] {
        if (!m_console.workspace()->isProduction())
            return send();
        confirmByName(this, m_send->text(), m_destination->currentText(), tr("Send"),
                      [this] { send(); });
    });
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
    m_destination->setCurrentText(
        suggestDestination(m_paths.front(), m_console.workspace()->project()));
    m_encoding->addItem(tr("Unicode"));
    for (const char *name : {"windows-1252", "windows-1250", "windows-1251", "windows-1253",
                             "windows-1254", "iso-8859-1", "iso-8859-15", "macintosh", "ibm850",
                             "shift_jis", "gb18030", "big5", "euc-kr", "utf-16le"})
        m_encoding->addItem(name, name);
    m_process->setEditable(true);
    m_process->setInsertPolicy(QComboBox::NoInsert);
    m_process->setCompleter(nullptr);
    m_process->lineEdit()->setPlaceholderText(tr("The same each day"));
    m_process->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_key->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);

    auto *form = new QWidget;
    auto *grid = new QGridLayout(form);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(4);
    const QList<std::pair<QString, QWidget *>> fields = {{tr("Send to"), m_destination},
                                                         {tr("Process"), m_process},
                                                         {tr("Key field"), m_key},
                                                         {tr("Encoding"), m_encoding}};
    for (int column = 0; column < fields.size(); ++column) {
        const auto &[name, field] = fields[column];
        field->setAccessibleName(name);
        grid->addWidget(makeLabel("muted", name), 0, column);
        grid->addWidget(field, 1, column);
        grid->setColumnStretch(column, 1);
    }
    return form;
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
    setLayout(makeColumn({title, m_form, m_problem, m_warnings, {card, 1}, m_progress, buttons},
                         {.margins = {18, 16, 18, 16}, .spacing = 12}));
}

void SendDialog::readKnownProcesses()
{
    m_form->setEnabled(false);
    m_send->setEnabled(false);
    const auto read = [workspace = m_console.workspace()](const std::stop_token &stop) {
        QStringList names;
        for (const project::DedupeSettings &stage : workspace->project().dedupeStages) {
            const auto processes = KeyLookup{workspace, stage}.open(stop).and_then(
                [](const keys::KeyAccess &state) { return state.browser.processes(); });
            for (const dedupe::ProcessCount &count :
                 processes.value_or(std::vector<dedupe::ProcessCount>()))
                names << QString::fromStdString(count.process);
        }
        names.removeDuplicates();
        return names;
    };
    m_processesTask.start(read, [this](const QStringList &names) {
        m_process->addItems(names);
        m_process->setEditText(suggestProcess(m_paths.front(), names));
        readFields();
    });
}

void SendDialog::readFields()
{
    invalidate();
    m_checkTimer.stop();
    const auto read = [feed = feed()](const std::stop_token &) -> Result<std::vector<std::string>> {
        const QFileInfo first(QString::fromStdString(feed.paths.front()));
        static const QStringList tables = {"csv", "tsv", "txt", "json", "jsonl", "ndjson"};
        if (first.isDir() || !tables.contains(first.suffix(), Qt::CaseInsensitive))
            return {};
        return files::readFieldNames(feed.paths.front(), feed.encoding);
    };
    m_task.start(read, [this](const auto &names) { offerFields(names); });
}

void SendDialog::offerFields(const Result<std::vector<std::string>> &names)
{
    const QSignalBlocker quiet(m_key);
    const QString chosen = m_key->currentData().toString();
    QStringList fields;
    m_key->clear();
    for (const std::string &name : names.value_or(std::vector<std::string>())) {
        fields << QString::fromStdString(name);
        m_key->addItem(cellText(name), fields.back());
    }
    m_key->addItem(tr("None: send whole files"));
    m_key->setCurrentIndex(
        !names ? -1 : int(fields.contains(chosen) ? fields.indexOf(chosen) : suggestKey(fields)));
    if (names)
        check();
    else
        showChecked(Failure(names.error()));
}

void SendDialog::invalidate()
{
    m_task.abandon();
    m_checked.reset();
    m_checkTimer.start();
    updateControls();
}

void SendDialog::check()
{
    if (m_key->currentIndex() < 0)
        return readFields();
    m_preview->setEmptyText(tr("Checking the whole feed…"));
    const auto work = [feed = feed(),
                       progress = beginProgress(tr("Checking…"))](const std::stop_token &stop) {
        return feeds::check(feed, progress, stop);
    };
    m_task.start(work, [this](const auto &checked) { showChecked(checked); });
    updateControls();
}

void SendDialog::showChecked(const Result<feeds::CheckedFeed> &checked)
{
    if (checked) {
        m_checked = *checked;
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

void SendDialog::send()
{
    m_isSending = true;
    const auto work = [checked = *m_checked, workspace = m_console.workspace(),
                       entity = m_destination->currentText().toStdString(),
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
    feeds::Feed feed{.keyField = m_key->currentData().toString().toStdString(),
                     .encoding = m_encoding->currentData().toString().toStdString()};
    for (const QString &path : m_paths)
        feed.paths.push_back(path.toStdString());
    if (!feed.keyField.empty())
        feed.process = m_process->currentText().trimmed().toStdString();
    return feed;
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
    if (!m_checked)
        return {};
    QStringList lines;
    const std::string entity = m_destination->currentText().toStdString();
    for (const std::string &warning :
         feeds::warningsFor(*m_checked, m_console.workspace()->project(), entity))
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
    m_process->setEnabled(m_key->currentIndex() < 0 || m_key->currentData().isValid());
    m_progress->setVisible(m_task.isRunning());
    m_cancel->setText(m_isSending ? tr("Stop") : tr("Cancel"));
    m_send->setEnabled(isReady && !m_isSending);
    m_send->setText(
        isReady ? tr("Send %1 to %2")
                      .arg(countText(m_checked->messages, "message"), m_destination->currentText())
                : tr("Send"));
}

} // namespace weir::ui
