#include "core/engine/engine.h"

#include "core/bus/dialect/address.h"
#include "core/engine/consumer/readmodel/writer.h"
#include "core/engine/consumer/stage/consumer_stage.h"
#include "core/engine/dedupe/stage/dedupe_stage.h"
#include "core/engine/folder_context.h"
#include "core/engine/stage/supervisor.h"
#include "core/engine/team_agent.h"
#include "core/project/builtin/builtin.h"
#include "core/support/text.h"

#include <QUrl>
#include <algorithm>

namespace weir::engine {
namespace {

Result<> checkChoice(const workspace::Workspace &workspace, const Engine::Options &options)
{
    WEIR_TRY(workspace.checkWritable());
    WEIR_TRY(workspace.checkProjectChosen());
    const std::vector<std::string> names = workspace.project().stageNames();
    if (names.empty())
        return fail(ErrorKind::BadInput, "The project has no stage to run.");
    for (const std::string &name : options.only) {
        if (std::ranges::find(names, name) == names.end())
            return fail(ErrorKind::BadInput, "The project has no stage '{}'. Its stages are: {}.",
                        oneLine(name, 80), joined(names, ", "));
    }
    return {};
}

bool isChosen(const std::string &stage, const Engine::Options &options)
{
    return options.only.empty() || std::ranges::find(options.only, stage) != options.only.end();
}

// Empty if no stage reads what the feed sends.
std::string stageReading(const project::FeedSettings &feed, const project::Project &project)
{
    for (const project::DedupeSettings &stage : project.dedupeStages) {
        if (dialect::topLevelEntity(stage.from) == feed.to)
            return stage.name;
    }
    return {};
}

} // namespace

struct Engine::Folder
{
    FolderContext context;
    Supervisor *stage = nullptr;
    std::unique_ptr<Worker> worker;

    bool isIdle() const
    {
        return context.status.copy().isIdle || (stage && stage->context().hold().isOn());
    }
};

Engine::Engine(std::shared_ptr<const workspace::Workspace> workspace)
    : m_workspace(std::move(workspace))
{}

Engine::~Engine()
{
    stopAndWait();
}

Result<std::unique_ptr<Engine>> Engine::start(std::shared_ptr<const workspace::Workspace> workspace,
                                              const Options &options)
{
    WEIR_TRY(checkChoice(*workspace, options));
    const project::Project &project = workspace->project();

    std::shared_ptr<Membership> membership = options.membership;
    if (options.joinsTeam && !membership)
        membership = std::make_shared<Membership>(
            team::EngineReport::ofThisProgram(workspace->dataFolder(), options.only));

    std::unique_ptr<Engine> engine(new Engine(std::move(workspace)));
    engine->m_controls.detectsIdle = options.detectsIdle;
    engine->m_controls.awaitsTeam.set(membership != nullptr);
    engine->m_controls.observer = options.observer;
    const Supervisor::Setup setup{*engine->m_workspace, engine->m_controls,
                                  options.firstConnectTimeout};
    const auto add = [&](std::unique_ptr<Stage> stage, const metrics::StageStatus &status,
                         const Tuning &usual) {
        const auto chosen = options.tunings.find(status.name);
        if (isChosen(status.name, options))
            engine->m_stages.push_back(std::make_unique<Supervisor>(
                std::move(stage), status, chosen == options.tunings.end() ? usual : chosen->second,
                setup));
    };
    for (const project::DedupeSettings &settings : project.dedupeStages)
        add(makeDedupeStage(settings), {settings.name, settings.from}, {});
    const auto readModel = std::make_shared<readmodel::Writer>();
    for (project::ConsumerSettings settings : project.consumers) {
        settings.handler.way =
            engine->m_workspace->wayTo(QString::fromStdString(settings.handler.url));
        add(makeConsumerStage(settings, readModel),
            {.name = settings.name, .input = settings.from, .consumer = metrics::ConsumerFigures()},
            Tuning::of(settings));
    }
    for (const project::FeedSettings &feed : project.feeds)
        engine->watch(feed, options);
    if (membership)
        engine->m_agent = std::make_unique<TeamAgent>(*engine, *engine->m_workspace,
                                                      engine->m_controls, membership);
    return engine;
}

// A folder goes with the stage that reads it, so a standby leaves it to the engine in charge.
void Engine::watch(const project::FeedSettings &feed, const Options &options)
{
    const std::string name = stageReading(feed, m_workspace->project());
    if (!options.watchFolder || !isChosen(name, options))
        return;
    const auto found = std::ranges::find(m_stages, name, &Supervisor::name);
    Supervisor *stage = found == m_stages.end() ? nullptr : found->get();
    const auto maySend = [this, stage] {
        if (!stage)
            return !m_controls.paused;
        return !stage->context().isPaused()
               && stage->context().status().update([](const metrics::StageStatus &status) {
                      return status.state == metrics::StageStatus::State::Running;
                  });
    };
    std::unique_ptr<Folder> folder(
        new Folder{{*m_workspace, feed, maySend, [this] { return haveStagesFinished(); },
                    [this] { ++m_controls.activity; }},
                   stage});
    folder->context.status.set({feed.process, feed.folder});
    folder->worker = std::make_unique<Worker>(
        "folder", [work = options.watchFolder, context = &folder->context](
                      const std::stop_token &stop) { work(*context, stop); });
    m_folders.push_back(std::move(folder));
}

Result<> Engine::check(const workspace::Workspace &workspace, const Options &options)
{
    WEIR_TRY(checkChoice(workspace, options));
    for (project::ConsumerSettings settings : workspace.project().consumers) {
        if (!isChosen(settings.name, options))
            continue;
        settings.handler.way = workspace.wayTo(QString::fromStdString(settings.handler.url));
        if (const auto handler = handlers::make(settings.handler); !handler)
            return fail(handler.error().kind, "The consumer '{}' cannot work. {}", settings.name,
                        handler.error().message);
    }
    return {};
}

void Engine::tune(const std::string &stage, const std::function<void(Tuning &)> &change)
{
    if (const auto found = std::ranges::find(m_stages, stage, &Supervisor::name);
        found != m_stages.end())
        (*found)->context().tune(change);
}

void Engine::setHold(const std::string &stage, const Hold &hold)
{
    if (const auto found = std::ranges::find(m_stages, stage, &Supervisor::name);
        found != m_stages.end())
        (*found)->context().setHold(hold);
}

void Engine::requestStop()
{
    for (const auto &folder : m_folders)
        folder->worker->requestStop();
    for (const auto &stage : m_stages)
        stage->requestStop();
}

void Engine::stopAndWait()
{
    requestStop();
    for (const auto &stage : m_stages)
        stage->wait();
    for (const auto &folder : m_folders)
        folder->worker->waitFor(Milliseconds::max());
    if (m_agent)
        m_agent->finish();
}

std::shared_ptr<Membership> Engine::handOver()
{
    std::shared_ptr<Membership> membership = m_agent ? m_agent->keepMembership() : nullptr;
    stopAndWait();
    return membership;
}

void Engine::setPaused(bool paused)
{
    m_controls.paused = paused;
    for (const auto &stage : m_stages)
        stage->context().wake();
}

bool Engine::finished() const
{
    const auto hasFinished = [](const auto &folder) { return folder->worker->finished(); };
    return haveStagesFinished() && std::ranges::all_of(m_folders, hasFinished)
           && (!m_agent || m_agent->finished());
}

bool Engine::haveStagesFinished() const
{
    return std::ranges::all_of(m_stages, &Supervisor::finished);
}

bool Engine::isIdle() const
{
    const std::uint64_t activity = m_controls.activity;
    return std::ranges::all_of(m_stages,
                               [](const auto &stage) {
                                   return stage->context().isIdle()
                                          || stage->context().hold().isOn()
                                          || stage->context().status().copy().hasPausedItself();
                               })
           && std::ranges::all_of(m_folders, &Folder::isIdle) && activity == m_controls.activity;
}

bool Engine::waitForChange(const std::stop_token &stop, Milliseconds timeout)
{
    m_controls.hasChanged.waitUntil(std::identity(), stop, timeout);
    return m_controls.hasChanged.update([](bool &has) { return std::exchange(has, false); });
}

metrics::EngineSnapshot Engine::snapshot() const
{
    metrics::EngineSnapshot snapshot;
    for (const auto &stage : m_stages) {
        metrics::StageStatus &status =
            snapshot.stages.emplace_back(stage->context().status().copy());
        const Hold hold = stage->context().hold();
        status.concurrency = stage->context().tuning().concurrency;
        status.pausedBy = hold.pausedBy;
        status.standsByFor = hold.standsByFor;
        if (hold.standsByFor.empty() && status.problem && status.problem->condition == standingBy) {
            status.state = metrics::StageStatus::State::Starting; // It is taking over.
            status.problem.reset();
        }
    }
    for (const auto &folder : m_folders)
        snapshot.folders.push_back(folder->context.status.copy());
    return snapshot;
}

std::string Engine::id() const
{
    return m_agent ? m_agent->id() : std::string();
}

std::optional<Error> Engine::teamProblem() const
{
    return m_agent ? m_agent->problem() : std::nullopt;
}

std::int64_t Engine::ignoredNotes() const
{
    return m_agent ? m_agent->ignoredNotes() : 0;
}

} // namespace weir::engine
