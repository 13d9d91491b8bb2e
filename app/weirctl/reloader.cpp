#include "app/weirctl/reloader.h"

#include "core/operations/feeds/watcher.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::app {

using metrics::EngineSnapshot;
using metrics::StageStatus;

namespace {

// Some faults show only with a stage's first requests on its new connection.
constexpr Milliseconds trialAfterStart(500);

bool isStillStarting(const StageStatus &stage)
{
    return stage.state == StageStatus::State::Starting
           || (stage.state == StageStatus::State::Reconnecting && !stage.usesTransactions);
}

void addEarlierCounts(StageStatus &stage, const StageStatus &earlier)
{
    stage.dedupe.total += earlier.dedupe.total;
    if (stage.consumer)
        stage.consumer->total += earlier.consumer->total;
    stage.unknownOutcomes += earlier.unknownOutcomes;
    if (earlier.firstReceipt)
        stage.firstReceipt = earlier.firstReceipt;
    stage.lastSettlement = std::max(stage.lastSettlement, earlier.lastSettlement);
}

void addEarlierFiles(std::vector<metrics::FolderStatus> &folders, metrics::FolderStatus earlier)
{
    earlier.problem.reset();
    const auto same = std::ranges::find(folders, earlier.folder, &metrics::FolderStatus::folder);
    if (same == folders.end())
        return folders.push_back(std::move(earlier));
    same->sent += earlier.sent;
    same->rejected += earlier.rejected;
    same->recent.insert(same->recent.begin(), earlier.recent.begin(), earlier.recent.end());
    while (same->recent.size() > metrics::FolderStatus::maxRecent)
        same->recent.pop_front();
}

} // namespace

Result<> firstFailure(const EngineSnapshot &snapshot)
{
    for (const StageStatus &stage : snapshot.stages) {
        if (stage.state == StageStatus::State::Failed)
            return fail(stage.problem->kind, "The stage '{}' stopped. {}", stage.name,
                        stage.problem->message);
    }
    return {};
}

Reloader::Reloader(const Invocation &invocation, const RunArguments &arguments,
                   Commentary &commentary)
    : m_projectFile(invocation.choices.projectFile),
      m_commentary(commentary), m_options{.only = arguments.only,
                                          .detectsIdle = arguments.untilIdle,
                                          .firstConnectTimeout = firstConnectTimeout,
                                          .joinsTeam = true,
                                          .watchFolder = feeds::watchFolder},
      m_workspace(invocation.workspace)
{}

Result<> Reloader::start()
{
    WEIR_ASSIGN(m_engine, engine::Engine::start(m_workspace, m_options));
    printWarnings(m_workspace->warnings());
    return {};
}

Result<> Reloader::advance()
{
    if (isOnTrial())
        WEIR_TRY(judgeTrial());
    else if (std::exchange(m_isRequested, false))
        WEIR_TRY(reload());
    m_figures.ignoredNotes = m_ignoredEarlier + m_engine->ignoredNotes();
    m_commentary.alertMonitor().setProcessFigures(m_figures);
    return {};
}

Result<Reloader::SharedWorkspace> Reloader::readProject() const
{
    using project::Project;
    WEIR_ASSIGN(Project project,
                Project::load(m_projectFile.empty() ? Project::builtInName : m_projectFile));
    SharedWorkspace next = m_workspace->withProject(std::move(project));
    WEIR_TRY(engine::Engine::check(*next, m_options));
    return next;
}

Result<> Reloader::reload()
{
    const Result<SharedWorkspace> next = readProject();
    if (!next) {
        ++m_figures.refusedReloads;
        m_figures.hasLastReloadFailed = true;
        m_commentary.say("The project was not reloaded, and the old one keeps running. "
                         + oneLine(next.error().message, 2000));
        return {};
    }
    m_commentary.say("Stopping the stages for a reload.");
    m_fallback = m_workspace;
    if (const Result<> started = switchTo(*next, firstConnectTimeout); !started)
        return goBack(started.error());
    m_lastSeenStarting = SteadyClock::now();
    return {};
}

Result<> Reloader::judgeTrial()
{
    const EngineSnapshot snapshot = m_engine->snapshot();
    if (const Result<> outcome = firstFailure(snapshot); !outcome)
        return goBack(outcome.error());
    if (std::ranges::any_of(snapshot.stages, isStillStarting))
        m_lastSeenStarting = SteadyClock::now();
    if (SteadyClock::now() - m_lastSeenStarting < trialAfterStart)
        return {};
    m_fallback.reset();
    ++m_figures.reloads;
    m_figures.hasLastReloadFailed = false;
    m_commentary.say(fmt::format("Reloaded {}: {}.", m_workspace->project().name,
                                 counted(std::ssize(snapshot.stages), "stage")));
    printWarnings(m_workspace->warnings());
    return {};
}

Result<> Reloader::goBack(const Error &cause)
{
    ++m_figures.revertedReloads;
    m_figures.hasLastReloadFailed = true;
    m_commentary.say(
        "The project was not reloaded, since it failed to start. Going back to the old one. "
        + oneLine(cause.message, 2000));
    // The old stages would have outlasted an outage of the bus, so they must now too.
    return switchTo(std::exchange(m_fallback, {}), Milliseconds::max());
}

Result<> Reloader::switchTo(const SharedWorkspace &next, Milliseconds connectTimeout)
{
    m_options.membership = m_engine->handOver();
    m_options.firstConnectTimeout = connectTimeout;
    m_commentary.monitor(m_engine->snapshot());
    WEIR_TRY(next->shapeSandbox());
    WEIR_ASSIGN(auto successor, engine::Engine::start(next, m_options));
    m_earlier = wholeRun();
    m_ignoredEarlier += m_engine->ignoredNotes();
    m_engine = std::move(successor);
    m_workspace = next;
    m_commentary.follow(next, m_earlier.settled());
    return {};
}

EngineSnapshot Reloader::wholeRun() const
{
    EngineSnapshot whole = m_engine->snapshot();
    for (const StageStatus &earlier : m_earlier.stages) {
        const auto same = std::ranges::find_if(whole.stages, [&earlier](const StageStatus &stage) {
            return stage.name == earlier.name
                   && stage.consumer.has_value() == earlier.consumer.has_value();
        });
        if (same == whole.stages.end())
            whole.stages.push_back(earlier);
        else
            addEarlierCounts(*same, earlier);
    }
    for (const metrics::FolderStatus &earlier : m_earlier.folders)
        addEarlierFiles(whole.folders, earlier);
    return whole;
}

} // namespace weir::app
