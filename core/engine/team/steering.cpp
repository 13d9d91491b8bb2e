#include "core/engine/team/steering.h"

#include "core/engine/team/requests.h"
#include "core/engine/team/roster.h"
#include "core/project/workspace/workspace.h"
#include "core/support/json/decode.h"
#include "core/support/json/encode.h"
#include "core/support/storage/folder.h"
#include "core/support/text.h"

#include <QFile>

namespace weir::team {
namespace {

struct PauseFile
{
    int version = 1;
    std::vector<Pause> pauses;

    template<typename Fields>
    void read(Fields &field)
    {
        field("version", version);
        field("pauses", pauses);
    }
};

Result<std::string> pauseFileOf(const workspace::Workspace &workspace)
{
    return workspace.statePath("@pauses", ".json");
}

} // namespace

std::string SteeringAnswer::reason() const
{
    if (outcome)
        return {};
    const std::string &message = outcome.error().message;
    const std::string lead = engine.name() + " says: ";
    return message.substr(message.starts_with(lead) ? lead.size() : 0);
}

Result<std::vector<SteeringAnswer>> steer(const workspace::Workspace &workspace,
                                          const Steering &steering, const std::stop_token &stop)
{
    WEIR_TRY(workspace.checkWritable());
    Channel channel(workspace, stop);
    Roster roster(channel);
    WEIR_TRY(roster.settle());
    std::vector<EngineReport> engines = roster.engines();
    const std::vector<std::string> stages = outlineOf(engines).stageNames();
    std::erase_if(engines, [&](const EngineReport &engine) {
        return engine.state != EngineReport::State::Running
               || !engine.snapshot.stage(steering.stage);
    });
    if (engines.empty())
        return fail(ErrorKind::NotFound, "No engine is heard to run the stage '{}'.{}",
                    oneLine(steering.stage, 80),
                    stages.empty() ? "" : " Those that run are: " + joined(stages, ", ") + '.');
    // One time for all, so that they agree on which change came last.
    WEIR_ASSIGN(const auto answers, ask(channel, engines, steerVerb,
                                        json::encode(steering).add("at_ms", toUnixMs(now()))));
    std::vector<SteeringAnswer> all;
    for (std::size_t i = 0; i < engines.size(); ++i)
        all.push_back({std::move(engines[i]), answers[i].map([](const json::Node &) {})});
    return all;
}

Result<std::vector<Pause>> loadPauses(const workspace::Workspace &workspace)
{
    WEIR_ASSIGN(const std::string path, pauseFileOf(workspace));
    QFile file(QString::fromStdString(path));
    if (!file.exists())
        return {};
    const Result<PauseFile> read =
        json::parse(file.open(QFile::ReadOnly) ? file.readAll().toStdString() : "")
            .and_then(json::decode<PauseFile>);
    if (!read || read->version != PauseFile().version)
        return fail(ErrorKind::Storage,
                    "Cannot read which stages are paused from {}. It is damaged or from a later "
                    "release. Deleting it lifts those pauses.",
                    path);
    return read->pauses;
}

Result<> savePauses(const workspace::Workspace &workspace, const std::vector<Pause> &pauses)
{
    WEIR_ASSIGN(const std::string path, pauseFileOf(workspace));
    return storage::writePrivately(path,
                                   json::compact(json::encode(PauseFile{.pauses = pauses})) + '\n');
}

Result<bool> liftSavedPause(const workspace::Workspace &workspace, const std::string &stage)
{
    WEIR_ASSIGN(std::vector<Pause> pauses, loadPauses(workspace));
    const auto pause = std::ranges::find(pauses, stage, &Pause::stage);
    if (pause == pauses.end() || !pause->isSet)
        return false;
    *pause = {stage, false, storage::operatorName(), std::max(toUnixMs(now()), pause->atMs + 1)};
    return savePauses(workspace, pauses).map([] { return true; });
}

} // namespace weir::team
