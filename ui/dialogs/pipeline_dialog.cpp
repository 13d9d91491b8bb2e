#include "ui/dialogs/pipeline_dialog.h"

#include "core/operations/feeds/extend_project.h"
#include "core/support/storage/folder.h"
#include "core/support/text.h"
#include "ui/dialogs/launch_dialog.h"
#include "ui/dialogs/reading_form.h"
#include "ui/live/console.h"
#include "ui/live/job_board.h"
#include "ui/theme/figures.h"
#include "ui/widgets/card.h"
#include "ui/widgets/file_choice.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/tabbed_card.h"
#include "ui/widgets/table.h"
#include "ui/widgets/window_size.h"

#include <QDir>
#include <QRegularExpression>
#include <QScreen>
#include <QStandardItemModel>

namespace weir::ui {
namespace {

/// A typed path made absolute, starting from the sample's folder. Empty stays empty.
QString placeOf(const QString &typed, const QString &sample)
{
    QString path = typed.trimmed();
    if (path.startsWith("~/"))
        path.replace(0, 1, QDir::homePath());
    return path.isEmpty() ? path
                          : QDir::cleanPath(QFileInfo(sample).absoluteDir().absoluteFilePath(path));
}

/// "stock-2026-08-21.csv" gives "stock-*.csv".
QString patternLike(const QString &sample)
{
    static const QRegularExpression varying(
        R"(\d+([-_.:T ]\d+)*|(mon|tues|wednes|thurs|fri|satur|sun)day|[\[\]])",
        QRegularExpression::CaseInsensitiveOption);
    return QFileInfo(sample).fileName().replace(varying, "*");
}

} // namespace

PipelineDialog::PipelineDialog(const QString &sample, QString busName, const Console &console,
                               QString openProject, QWidget *parent)
    : QDialog(parent), m_sample(sample), m_busName(std::move(busName)), m_console(console),
      m_openProject(std::move(openProject)), m_isReadOnly(console.workspace()->isReadOnly()),
      m_process(new QLineEdit(QString::fromStdString(feeds::proposeProcess(sample.toStdString())))),
      m_reading(new ReadingForm(sample, false, {captioned(tr("Process"), m_process)})),
      m_folder(new QLineEdit), m_pattern(new QLineEdit(patternLike(sample))),
      m_projectFile(new QLineEdit),
      m_extends(makeCheckBox(tr("Add it to the open project"), "extend")),
      m_snapshot(makeCheckBox(
          tr("Each file is a whole snapshot: send a deletion for every key that it lacks"),
          "snapshot")),
      m_fields(new QStandardItemModel(0, 3, this)), m_fieldTable(new Table(tr("Fields"), m_fields)),
      m_plan(makeCodeView(tr("What Weir will do"))),
      m_projectText(makeCodeView(tr("Project text"))), m_problem(makeBanner("problem")),
      m_warnings(makeBanner("notice")), m_status(makeShrinkingLabel("muted")),
      m_create(makeButton(m_isReadOnly ? tr("Write the project") : tr("Create the pipeline"),
                          "primary", "create"))
{
    setWindowTitle(tr("New pipeline"));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(sizeWithin(screen()->availableSize(), {1080, 670}));
    m_create->setDefault(true);
    m_status->setObjectName("status");
    m_process->setPlaceholderText(tr("The feed's name, the same each day"));
    QPushButton *cancel = makeButton(tr("Cancel"), "", "cancel");
    QLabel *title =
        makeShrinkingLabel("title", tr("New pipeline from %1").arg(QFileInfo(sample).fileName()));
    m_settings = holderOf(makeColumn(
        {m_reading, makePlaces(), makeRow({m_snapshot, filler, m_extends}), {makeCards(), 1}},
        {.spacing = 12}));
    setLayout(makeColumn(
        {title, {m_settings, 1}, m_problem, m_warnings, makeRow({{m_status, 1}, cancel, m_create})},
        {.margins = {18, 16, 18, 16}, .spacing = 12}));

    m_extends->setChecked(!m_openProject.isEmpty());
    if (m_openProject.isEmpty())
        m_extends->hide();

    m_checkTimer.setSingleShot(true);
    m_checkTimer.setInterval(Milliseconds(300));
    m_checkTimer.callOnTimeout(this, &PipelineDialog::check);
    connect(m_reading, &ReadingForm::proposed, this, &PipelineDialog::showFields);
    connect(m_reading, &ReadingForm::changed, this, &PipelineDialog::invalidate);
    connect(m_process, &QLineEdit::textChanged, this, &PipelineDialog::invalidate);
    connect(m_folder, &QLineEdit::textChanged, this, &PipelineDialog::invalidate);
    connect(m_pattern, &QLineEdit::textChanged, this, &PipelineDialog::invalidate);
    connect(m_extends, &QCheckBox::toggled, this, &PipelineDialog::updateControls);
    connect(m_snapshot, &QCheckBox::toggled, this, &PipelineDialog::invalidate);
    connect(m_projectFile, &QLineEdit::textChanged, this, &PipelineDialog::updateControls);
    connect(m_fields, &QStandardItemModel::itemChanged, this, &PipelineDialog::updateControls);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_create, &QPushButton::clicked, this, &PipelineDialog::askToStop);
    m_reading->read({});
}

QLayout *PipelineDialog::makePlaces()
{
    m_folder->setPlaceholderText(tr("None: files are sent by hand"));
    m_pattern->setPlaceholderText(tr("Any name"));
    QPushButton *chooseFolder = makeButton(tr("Choose…"), "", "chooseFolder");
    connect(chooseFolder, &QPushButton::clicked, this, [this] {
        chooseFolderToOpen(this, tr("Folder to watch"),
                           [this](const QString &path) { m_folder->setText(path); });
    });
    QPushButton *chooseFile = makeButton(tr("Choose…"), "", "chooseProjectFolder");
    connect(chooseFile, &QPushButton::clicked, this, [this] {
        chooseFolderToOpen(this, tr("Folder for the project file"), [this](const QString &path) {
            m_projectFile->setText(QDir(path).filePath(QFileInfo(projectFile()).fileName()));
        });
    });
    connect(m_extends, &QCheckBox::toggled, chooseFile, &QWidget::setDisabled);
    connect(m_extends, &QCheckBox::toggled, m_projectFile, &QWidget::setDisabled);
    const auto place = [](const QString &name, QLineEdit *field, QPushButton *button) {
        QBoxLayout *row = makeRow({{captioned(name, field), 1}}, {.spacing = 6});
        row->addWidget(button, 0, Qt::AlignBottom);
        return row;
    };
    return makeRow({{place(tr("Folder to watch"), m_folder, chooseFolder), 2},
                    {captioned(tr("Files named"), m_pattern), 1},
                    {place(tr("Project file"), m_projectFile, chooseFile), 3}},
                   {.spacing = 12});
}

QLayout *PipelineDialog::makeCards()
{
    m_fields->setHorizontalHeaderLabels({tr("Ignore"), tr("Example"), tr("Why")});
    m_fieldTable->setColumnWidths({160, 190});
    m_fieldTable->wrapRows();
    auto *fields = new Card(tr("Fields"));
    fields->addAside(makeLabel("caption", tr("A change in a ticked field is no change")));
    fields->addContent(m_fieldTable);

    m_plan->setObjectName("plan");
    m_plan->setFont(font());
    m_plan->setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    auto *outcome = new TabbedCard;
    outcome->addTab(tr("What Weir will do"), m_plan);
    outcome->addTab(tr("The project's text"), m_projectText);
    return makeRow({{fields, 1}, {outcome, 1}}, {.spacing = 12});
}

void PipelineDialog::showFields()
{
    m_fields->setRowCount(0);
    m_fieldTable->setEmptyText(tr("Mend the file, or change the settings above."));
    std::vector<feeds::Proposal::Field> fields =
        m_reading->proposal().value_or(feeds::Proposal()).fields;
    // What is proposed must be seen without scrolling.
    std::stable_partition(fields.begin(), fields.end(), [](const feeds::Proposal::Field &field) {
        return !field.whyIgnored.empty();
    });
    for (const feeds::Proposal::Field &field : fields) {
        auto *name = new QStandardItem(cellText(field.name));
        name->setData(QString::fromStdString(field.pointer));
        name->setCheckable(true);
        name->setCheckState(field.whyIgnored.empty() ? Qt::Unchecked : Qt::Checked);
        // Wrapped, it could lose its last word to a row that is too low.
        const QString example = cellText(shortened(field.example, 40)).replace(' ', QChar::Nbsp);
        m_fields->appendRow(
            {name, new QStandardItem(example), new QStandardItem(qt(field.whyIgnored))});
    }
}

void PipelineDialog::invalidate()
{
    m_task.abandon();
    m_checked.reset();
    m_checkTimer.stop();
    setBanner(m_problem, m_reading->problem());
    setBanner(m_warnings, {});
    if (m_reading->isReading() || !m_reading->problem().isEmpty()) {
        m_status->clear();
    } else if (const feeds::Pipeline wanted = pipeline(); wanted.records.keyFields.empty()) {
        m_status->setText(tr("Choose the fields that identify a record."));
    } else if (wanted.process.empty()) {
        m_status->setText(tr("Name the process."));
    } else {
        m_status->setText(tr("Checking the whole file…"));
        m_checkTimer.start();
    }
    updateControls();
}

void PipelineDialog::check()
{
    const auto work = [wanted = pipeline(),
                       sample = m_sample.toStdString()](const std::stop_token &stop) {
        const QStringList waiting = filesWaitingIn(wanted.folder, wanted.pattern);
        return std::tuple(feeds::check(
                              wanted.feedOf(sample), [](std::int64_t, std::int64_t) {}, stop),
                          std::ssize(waiting), isWaitingIn(wanted.folder, wanted.pattern, sample));
    };
    m_task.start(work, [this](const auto &found) {
        const Result<feeds::CheckedFeed> &checked = std::get<0>(found);
        std::tie(std::ignore, m_waitingFiles, m_isSampleWaiting) = found;
        setBanner(m_problem, problemText(checked));
        m_status->clear();
        if (checked) {
            m_checked = *checked;
            m_status->setText(tr("Checked %1. Nothing is written or sent yet.")
                                  .arg(countText(checked->messages, "record")));
            QStringList warnings;
            for (const std::string &warning : checked->warnings)
                warnings << qt(warning);
            setBanner(m_warnings, warnings.mid(0, 3).join('\n'));
        }
        updateControls();
    });
}

void PipelineDialog::askToStop()
{
    QStringList losses;
    if (m_console.engineState() != Console::EngineState::Stopped && !m_extends->isChecked())
        losses
            << tr("A window has one project. The engine stops, and the stages of %1 will not run "
                  "here until you open it again.")
                   .arg(qt(m_console.workspace()->project().name));
    if (m_console.jobs().isBusy())
        losses << tr("Running jobs are interrupted. They can be resumed later.");
    if (losses.empty() || m_console.isDemo())
        return write(false);
    confirm(this, tr("Stop what runs in this window?"), losses.join(' '), tr("Stop and create"),
            [this] { write(false); });
}

void PipelineDialog::write(bool mayReplace)
{
    const QString path = projectFile();
    if (path == QDir::cleanPath(QFileInfo(m_sample).absoluteFilePath()))
        return setBanner(m_problem, tr("That is the sample. Name another file for the project."));
    m_isWriting = true;
    const auto work = [wanted = pipeline(), path, mayReplace,
                       extends = m_extends->isChecked()](const std::stop_token &) {
        return extends ? feeds::extendProject(wanted, path.toStdString())
                       : feeds::writeProject(wanted, path.toStdString(), mayReplace);
    };
    m_task.start(work, [this, path](const Result<> &outcome) {
        m_isWriting = false;
        updateControls();
        if (outcome) {
            accept();
            emit written(path, *m_checked);
        } else if (outcome.error().kind == ErrorKind::Refused) {
            confirm(this, tr("Replace %1?").arg(path), tr("What it holds now will be lost."),
                    tr("Replace"), [this] { write(true); });
        } else {
            setBanner(m_problem, problemText(outcome));
        }
    });
    setBanner(m_problem, {});
    updateControls();
}

feeds::Pipeline PipelineDialog::pipeline() const
{
    feeds::Pipeline wanted{.process = m_process->text().trimmed().toStdString(),
                           .records = m_reading->options(),
                           .isSnapshot = m_snapshot->isChecked(),
                           .folder = placeOf(m_folder->text(), m_sample).toStdString()};
    wanted.pattern = m_pattern->text().trimmed().toStdString();
    for (int row = 0; row < m_fields->rowCount(); ++row) {
        if (const QStandardItem *field = m_fields->item(row); field->checkState() == Qt::Checked)
            wanted.ignore.push_back(field->data().toString().toStdString());
    }
    return wanted;
}

QString PipelineDialog::projectFile() const
{
    if (m_extends->isChecked())
        return m_openProject;
    const QString typed = placeOf(m_projectFile->text(), m_sample);
    if (!typed.isEmpty())
        return typed;
    const feeds::Pipeline wanted = pipeline();
    const QString above = feeds::liesIn(m_sample.toStdString(), wanted.folder) ? "../" : "";
    return placeOf(above + qt(storage::legalFileName(wanted.prefix() + ".toml")), m_sample);
}

QStringList PipelineDialog::sendingSteps() const
{
    const feeds::Pipeline wanted = pipeline();
    const bool isSampleWaiting = m_checked && m_isSampleWaiting;
    QStringList steps;
    if (!isSampleWaiting)
        steps << tr("Send %1 as the first feed.")
                     .arg(m_checked ? countText(m_checked->messages, "record") : tr("the sample"));
    steps << (wanted.isSnapshot
                  ? tr("Start the engine, which passes on new, changed and deleted records. "
                       "If over a tenth would be deleted, it waits for you.")
                  : tr("Start the engine, which passes on new and changed records."));
    if (wanted.folder.empty())
        return steps;
    steps << tr("Send each file%1 in the folder %2, and move it aside.")
                 .arg(wanted.pattern.empty() ? QString() : tr(" named %1").arg(qt(wanted.pattern)),
                      QFileInfo(qt(wanted.folder)).fileName());
    if (m_checked)
        steps.back() += tr(" That is %1 now%2.")
                            .arg(countText(m_waitingFiles, "file"),
                                 isSampleWaiting ? tr(", counting the sample") : QString());
    return steps;
}

QString PipelineDialog::planText() const
{
    const feeds::Pipeline wanted = pipeline();
    QStringList steps{
        (m_extends->isChecked()
             ? tr("Add the pipeline to %1, stop the engine if it runs, and load the file again.")
             : tr("Write %1, and open it in this window."))
            .arg(QFileInfo(projectFile()).fileName())};
    if (m_isReadOnly)
        steps << tr("Leave %1 as it is, since it is read-only here.").arg(m_busName);
    else
        steps << tr("Create the queues %1 and %2 on %3, and a topic between them.")
                     .arg(qt(wanted.input()), qt(wanted.output()), m_busName)
              << sendingSteps();
    for (qsizetype i = 0; i < steps.size(); ++i)
        steps[i].prepend(QString("%1.  ").arg(i + 1));
    return steps.join("\n\n");
}

void PipelineDialog::updateControls()
{
    m_projectFile->setPlaceholderText(projectFile());
    m_plan->setPlainText(planText());
    m_projectText->setPlainText(
        QString::fromStdString(pipeline().projectText(projectFile().toStdString())));
    m_pattern->setEnabled(!m_folder->text().trimmed().isEmpty());
    m_settings->setEnabled(!m_isWriting);
    m_create->setEnabled(m_checked && !m_isWriting);
}

} // namespace weir::ui
