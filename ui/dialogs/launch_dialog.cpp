#include "ui/dialogs/launch_dialog.h"

#include "core/operations/entities/recorded.h"
#include "core/operations/feeds/arrivals.h"
#include "core/operations/feeds/pipeline.h"
#include "ui/live/console.h"
#include "ui/theme/figures.h"

#include <QDir>
#include <QProgressBar>
#include <QTimer>

namespace weir::ui {
namespace {

QString launchExplanation(const project::Project &project, const feeds::CheckedFeed &sample)
{
    QStringList paths;
    for (const dialect::EntitySettings &entity : project.entities)
        paths << qt(entity.path);
    return LaunchDialog::tr("Weir creates those of these entities that are missing:\n\n%1\n\nThen "
                            "it sends %2, and starts the engine.")
        .arg(paths.join('\n'), countText(sample.messages, "record"));
}

Result<> createEntitiesOf(const workspace::Workspace &workspace, const std::stop_token &stop)
{
    WEIR_ASSIGN(const workspace::TopologyPlan plan, workspace::planTopology(workspace, stop));
    const auto unheard = [](const auto &) {};
    WEIR_TRY(entities::createMissing(workspace, plan, unheard, stop));
    // Stages run without the team's logs.
    std::ignore = workspace::createTeamLogs(workspace, plan, unheard, stop);
    return {};
}

Result<> sendFirstFeed(const feeds::CheckedFeed &sample, const workspace::Workspace &workspace,
                       const feeds::Progress &progress, const std::stop_token &stop)
{
    const std::string input = feeds::Pipeline{sample.feed.process}.input();
    for (const project::FeedSettings &watched : workspace.project().feeds) {
        if (watched.to == input
            && isWaitingIn(watched.folder, watched.pattern, sample.feed.paths.front()))
            return {}; // The engine sends it.
    }
    return feeds::send(sample, workspace, input, progress, stop).outcome;
}

} // namespace

QStringList filesWaitingIn(const std::string &folder, const std::string &pattern)
{
    QStringList names;
    for (const auto &file : feeds::filesIn(folder, pattern).value_or(feeds::StampedFiles()))
        names << QString::fromStdString(file.first);
    return names;
}

bool isWaitingIn(const std::string &folder, const std::string &pattern, const std::string &path)
{
    const QFileInfo file(QString::fromStdString(path));
    return !folder.empty()
           && file == QFileInfo(QDir(QString::fromStdString(folder)), file.fileName())
           && filesWaitingIn(folder, pattern).contains(file.fileName());
}

LaunchDialog::LaunchDialog(Console &console, feeds::CheckedFeed sample, QWidget *parent)
    : FormDialog(
        tr("Set up %1 on %2").arg(qt(sample.feed.process), qt(console.workspace()->busName())),
        launchExplanation(console.workspace()->project(), sample), tr("Create and send"), parent),
      m_console(console), m_sample(std::move(sample)), m_progress(new QProgressBar)
{
    connect(this, &FormDialog::submitted, this, &LaunchDialog::launch);
    connect(this, &QDialog::rejected, this, [this] { m_task.abandon(); });
    if (console.workspace()->isProduction())
        requireName(qt(console.workspace()->profile()->name));
    m_progress->setTextVisible(false);
    setRowVisible(add(tr("Sending"), m_progress), false);
    auto *timer = new QTimer(this);
    timer->callOnTimeout(this, [this] { m_progress->setValue(m_percent->copy()); });
    timer->start(Milliseconds(100));
    if (!console.workspace()->isProduction() && console.workspace()->usesSandbox())
        launch();
}

void LaunchDialog::launch()
{
    showBusy();
    setRowVisible(m_progress, true);
    const auto progress = [percent = m_percent](std::int64_t done, std::int64_t total) {
        percent->set(int(done * 100 / std::max<std::int64_t>(total, 1)));
    };
    const auto work = [sample = m_sample, progress,
                       workspace = m_console.workspace()](const std::stop_token &stop) -> Result<> {
        WEIR_TRY(workspace->checkWritable());
        WEIR_TRY(createEntitiesOf(*workspace, stop));
        return sendFirstFeed(sample, *workspace, progress, stop);
    };
    m_task.start(work, [this](const Result<> &outcome) {
        m_console.refreshCounts();
        outcome ? accept() : showProblem(problemText(outcome));
    });
}

} // namespace weir::ui
