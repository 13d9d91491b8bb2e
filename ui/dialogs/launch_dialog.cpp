#include "ui/dialogs/launch_dialog.h"

#include "core/operations/entities/recorded.h"
#include "core/operations/feeds/pipeline.h"
#include "ui/live/console.h"
#include "ui/theme/figures.h"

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
                       const std::stop_token &stop)
{
    const project::Project &project = workspace.project();
    if (project.dedupeStages.empty())
        return fail(ErrorKind::BadInput, "The project has no dedupe stage any more.");
    for (const project::FeedSettings &watched : project.feeds) {
        if (feeds::liesIn(sample.feed.paths.front(), watched.folder))
            return {}; // The engine sends it.
    }
    const auto unheard = [](std::int64_t, std::int64_t) {};
    return feeds::send(sample, workspace, project.dedupeStages.front().from, unheard, stop).outcome;
}

} // namespace

LaunchDialog::LaunchDialog(Console &console, feeds::CheckedFeed sample, QWidget *parent)
    : FormDialog(
        tr("Set up %1 on %2").arg(qt(sample.feed.process), qt(console.workspace()->busName())),
        launchExplanation(console.workspace()->project(), sample), tr("Create and send"), parent),
      m_console(console), m_sample(std::move(sample))
{
    connect(this, &FormDialog::submitted, this, &LaunchDialog::launch);
    connect(this, &QDialog::rejected, this, [this] { m_task.abandon(); });
    if (console.workspace()->isProduction())
        requireName(qt(console.workspace()->profile()->name));
    else if (console.workspace()->usesSandbox())
        launch();
}

void LaunchDialog::launch()
{
    showBusy();
    const auto work = [sample = m_sample,
                       workspace = m_console.workspace()](const std::stop_token &stop) -> Result<> {
        WEIR_TRY(workspace->checkWritable());
        WEIR_TRY(createEntitiesOf(*workspace, stop));
        return sendFirstFeed(sample, *workspace, stop);
    };
    m_task.start(work, [this](const Result<> &outcome) {
        m_console.refreshCounts();
        outcome ? accept() : showProblem(problemText(outcome));
    });
}

} // namespace weir::ui
