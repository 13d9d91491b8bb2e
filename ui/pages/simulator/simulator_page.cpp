#include "ui/pages/simulator/simulator_page.h"

#include "core/simulation/story.h"
#include "core/support/files/output_file.h"
#include "ui/pages/simulator/control_panel.h"
#include "ui/pages/simulator/fan_out.h"
#include "ui/pages/simulator/lane_card.h"
#include "ui/pages/simulator/lane_view.h"
#include "ui/pages/simulator/measurement_panel.h"
#include "ui/pages/simulator/side_charts.h"
#include "ui/pages/simulator/sizing_panel.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/commands.h"
#include "ui/widgets/file_choice.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/tabbed_card.h"

#include <QAction>
#include <QBuffer>
#include <QHeaderView>
#include <QScreen>
#include <QTableView>

namespace weir::ui {
namespace {

using namespace simulation;

constexpr int verdictHeight = 40;

/// Takes the room that is left. The wishes of its tables and labels would make a small window
/// scroll.
class LowerCard : public TabbedCard
{
public:
    QSize sizeHint() const override { return minimumSizeHint(); }
    QSize minimumSizeHint() const override { return {TabbedCard::minimumSizeHint().width(), 200}; }
    bool hasHeightForWidth() const override { return false; }
};

/// As large as type can be with the whole page still on the screen, and always larger than usual.
double stageScaleOn(const QSize &screen)
{
    return std::max(1.1, std::min(screen.width() / 1110.0, screen.height() / 624.0));
}

QString stageStyleSheet(double scale)
{
    return QString(R"(* { font-size: %1px; } [role="caption"] { font-size: %2px; } )"
                   R"([role="verdict"] { font-size: %3px; })")
        .arg(qRound(13 * scale))
        .arg(qRound(11 * scale))
        .arg(qRound(14 * scale));
}

/// So that a figure does not stand alone on the last line.
QString withLastWordsJoined(QString sentence)
{
    for (int words = 0; words < 4 && sentence.contains(' '); ++words)
        sentence[sentence.lastIndexOf(' ')] = QChar::Nbsp;
    return sentence;
}

void scaleRows(QHeaderView &rows, double scale)
{
    constexpr const char *usual = "usualSectionSize";
    if (!rows.property(usual).isValid())
        rows.setProperty(usual, rows.defaultSectionSize());
    rows.setDefaultSectionSize(qRound(rows.property(usual).toInt() * scale));
}

Result<> writeFile(const std::string &path, std::string_view bytes)
{
    WEIR_ASSIGN(const auto file, files::OutputFile::create(path));
    file->write(bytes);
    return file->finish();
}

Result<> writeTable(const std::string &path, const std::deque<LiveRun::Sample> &samples)
{
    WEIR_ASSIGN(const auto file, files::OutputFile::create(path));
    for (const std::vector<std::string> &row : tableOf(samples))
        file->writeRow(row);
    return file->finish();
}

Result<> writePicture(const std::string &path, const QImage &picture)
{
    QBuffer buffer;
    picture.save(&buffer, "PNG");
    return writeFile(path, buffer.data().toStdString());
}

} // namespace

SimulatorPage::SimulatorPage(const Console &console)
    : m_player(presets().front().scenario), m_verdict(makeParagraph("verdict", "verdict")),
      m_problem(makeBanner("problem")),
      m_present(new QAction(icon("present"), tr("Present"), this)), m_leave(new QAction(this))
{
    m_verdict->setAlignment(Qt::AlignCenter);
    m_verdict->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    auto *controls = new ControlPanel(m_player);
    auto *synchronous = new LaneCard(m_player, Synchronous);
    auto *eventDriven = new LaneCard(m_player, EventDriven);
    synchronous->view().shareScaleWith(eventDriven->view());
    QBoxLayout *lanes = makeRow({{synchronous, 1}, {eventDriven, 1}});
    auto *charts = new SideCharts(m_player);
    auto *fanOut = new FanOutPanel(m_player);
    auto *below = new LowerCard;
    const auto addTab = [this, below](const QString &heading, QWidget *content) {
        QLabel *wayOut = makeLabel("muted", tr("Esc leaves the presentation"));
        below->addTab(heading, content, wayOut);
        wayOut->hide();
        connect(this, &SimulatorPage::presenting, wayOut, &QWidget::setVisible);
    };
    addTab(tr("Charts"), charts);
    addTab(tr("One topic, three steps"), fanOut);
    addTab(tr("Sizing"), new SizingPanel(m_player, console));
    addTab(tr("For real"), new MeasurementPanel(m_player));

    setLayout(makeColumn({m_problem, controls, {lanes, 6}, m_verdict, {below, 5}},
                         {.margins = {16, 10, 16, 10}, .spacing = 8}));

    m_present->setObjectName("present");
    m_present->setShortcut(Qt::Key_F11);
    m_present->setToolTip(tr("The whole screen (F11). Esc leaves."));
    m_leave->setShortcut(Qt::Key_Escape);
    m_leave->setEnabled(false);
    addActions({m_present, m_leave});
    connect(m_present, &QAction::triggered, this, [this] { setPresenting(!m_leave->isEnabled()); });
    connect(m_leave, &QAction::triggered, this, [this] { setPresenting(false); });
    connect(controls, &ControlPanel::presetChosen, this,
            [below, charts, fanOut](bool isAboutSteps) {
                if (isAboutSteps || fanOut->isVisible())
                    below->showTab(isAboutSteps ? static_cast<QWidget *>(fanOut) : charts);
            });
    connect(&m_player, &Player::figuresDue, this, &SimulatorPage::showVerdict);
    connect(&m_player, &Player::restarted, m_problem, &QWidget::hide);
    m_player.restart(presets().front().scenario);
    m_verdict->setFixedHeight(verdictHeight);
}

QWidget *SimulatorPage::makeToolbar()
{
    QWidget *toolbar = makeButtonRow({m_present});
    toolbar->layout()->addWidget(makeFilesButton(makeFileActions()));
    return toolbar;
}

QList<QAction *> SimulatorPage::makeFileActions()
{
    // What is saved is taken at the click, since the simulation goes on behind the dialog.
    const auto save = [this](const QString &title, const QString &suggestion, const QString &filter,
                             const auto &writer) {
        chooseFileToSave(this, title, suggestion, {filter},
                         [this, writer](const QString &path) { write(path, writer); });
    };
    const QString scenarios = tr("Scenarios (*.json)");
    const auto open = [this, scenarios] {
        chooseFileToOpen(this, tr("Open a scenario"), {scenarios},
                         [this](const QString &path) { openScenario(path); });
    };
    const auto saveScenario = [this, save, scenarios] {
        save(tr("Save the scenario"), "scenario.json", scenarios,
             [text = m_player.scenario().toJson()](const std::string &path) {
                 return writeFile(path, text);
             });
    };
    const auto exportResults = [this, save] {
        save(tr("Export the results"), "simulation.csv", tr("CSV (*.csv)"),
             [samples = m_player.run().samples()](const std::string &path) {
                 return writeTable(path, samples);
             });
    };
    const auto exportPicture = [this, save] {
        save(tr("Export a picture"), "simulation.png", tr("PNG (*.png)"),
             [picture = grab().toImage()](const std::string &path) {
                 return writePicture(path, picture);
             });
    };
    return {makeAction(this, {"openScenario", tr("Open a scenario…")}, open),
            makeAction(this, {"saveScenario", tr("Save the scenario…")}, saveScenario),
            makeAction(this, {"exportResults", tr("Export the results as CSV…")}, exportResults),
            makeAction(this, {"exportPicture", tr("Export a picture as PNG…")}, exportPicture)};
}

void SimulatorPage::openScenario(const QString &path)
{
    m_fileTask.start(
        [file = path.toStdString()](const std::stop_token &) -> Result<Scenario> {
            WEIR_ASSIGN(Scenario scenario, Scenario::load(file));
            WEIR_TRY(Player::checkFits(scenario));
            return scenario;
        },
        [this](const Result<Scenario> &scenario) {
            if (scenario)
                m_player.restart(*scenario);
            else
                setBanner(m_problem, qt(scenario.error().message));
        });
}

void SimulatorPage::write(const QString &path,
                          const std::function<Result<>(const std::string &)> &writer)
{
    m_fileTask.start(
        [writer, file = path.toStdString()](const std::stop_token &) { return writer(file); },
        [this](const Result<> &outcome) { setBanner(m_problem, problemText(outcome)); });
}

void SimulatorPage::setPresenting(bool isPresenting)
{
    if (m_leave->isEnabled() == isPresenting)
        return;
    m_leave->setEnabled(isPresenting);
    const double scale = isPresenting ? stageScaleOn(screen()->size()) : 1;
    // What paints its own text follows the size of its widget's font.
    setStyleSheet(isPresenting ? stageStyleSheet(scale) : QString());
    m_verdict->setFixedHeight(qRound(verdictHeight * scale));
    for (const QTableView *table : findChildren<QTableView *>())
        scaleRows(*table->verticalHeader(), scale);
    emit presenting(isPresenting);
}

void SimulatorPage::showEvent(QShowEvent *)
{
    m_player.setShown(true);
}

void SimulatorPage::hideEvent(QHideEvent *)
{
    m_player.setShown(false);
}

void SimulatorPage::showVerdict()
{
    m_verdict->setText(m_player.run().isFull() ? tr("%1 documents are waiting, which is as many as "
                                                    "the page holds. Reset starts again.")
                                                     .arg(countText(LiveRun::maxUnfinished))
                                               : withUnitsAttached(qt(verdictOf(m_player.run()))));
    if (m_leave->isEnabled())
        m_verdict->setText(withLastWordsJoined(m_verdict->text()));
}

} // namespace weir::ui
