#pragma once

#include "app/launch.h"
#include "core/operations/deadletters/history/changes.h"
#include "core/operations/deadletters/request.h"

namespace weir::app {

/// What every command gets.
struct Invocation
{
    std::shared_ptr<workspace::Workspace> workspace; ///< Null for a command that needs no bus.
    bool json = false;
    std::stop_token stop;
    workspace::Choices choices;
    std::string confirmation;   ///< From --confirm.
    deadletters::Remark remark; ///< With the text of --note.
};

struct SandboxArguments
{
    std::string right = "Manage";
    std::string tier = "Standard";
    int creditsPerSecond = 0;
};

struct ProfileArguments
{
    std::string name;
    bool isReadOnly = false;
    bool isProduction = false;
    bool usesDeviceCode = false;
};

struct DoctorArguments
{
    std::string entity;
    bool probes = false;
    bool yes = false;
};

struct EntityArguments
{
    dialect::EntitySettings settings;
    bool isTopic = false;
    int lockSeconds = 60;
    std::string ruleName;
    std::vector<std::string> assignments;
    bool yes = false;
    bool dryRun = false;
};

struct TopologyArguments
{
    bool dryRun = false;
    bool teamOnly = false;
    bool withoutTeam = false;
};

struct TopologyExportArguments
{
    std::string file = "weir.toml";
    bool force = false;
};

struct ComposeArguments
{
    std::string entity;
    std::optional<std::string> body;
    std::vector<std::string> set;
    std::string id;
    int delaySeconds = 0;
    int lifetimeSeconds = 0;
};

struct SendArguments
{
    std::string entity;
    std::vector<std::string> paths;
    std::string process;
    files::RecordOptions records;
    bool isSnapshot = false;
    std::string session;
    std::optional<int> sessionBuckets;
    bool dryRun = false;
    bool yes = false;
};

struct InitArguments
{
    std::string file;
    std::string sample;
    std::string process;
    files::RecordOptions records;
    std::vector<std::string> ignore;
    bool ignoresNothing = false;
    bool isSnapshot = false;
    std::string folder;
    bool dryRun = false;
};

struct RunArguments
{
    bool untilIdle = false;
    std::vector<std::string> only;
    std::string metricsAddress;
};

struct StageArguments
{
    std::string stage;
    std::string setting;
    bool yes = false;
    bool dryRun = false;
};

struct PeekArguments
{
    std::string entity;
    std::int64_t limit = INT64_MAX;
};

struct SearchArguments
{
    std::string text;
    std::string where;
    std::int64_t limit = INT64_MAX;
};

struct DeadLetterArguments
{
    std::string entity;
    bool transfer = false;
    bool collected = false;
    std::string where;
    std::string contains;
    std::vector<std::int64_t> sequences;
    std::int64_t limit = INT64_MAX;
    std::string file;
    bool force = false;
};

struct JobArguments : DeadLetterArguments
{
    std::int64_t job = 0;
    bool yes = false;
    bool dryRun = false;
    std::string to;
    std::vector<std::string> set;
    std::vector<std::string> unset;
    std::string bodyFile;
    std::vector<std::string> patches;
    std::vector<std::pair<std::string, std::string>> replacements;
    bool applyRules = false;
    bool includeSuperseded = false;
    bool acceptUnchecked = false;
    bool acceptExtraRecipients = false;
    std::optional<double> rate;
    std::optional<int> trial;
    std::optional<double> trialWait;
};

struct CauseNoteArguments : DeadLetterArguments
{
    std::string reason;
    std::string description;
    std::string text;
    bool clears = false;
    bool all = false;
};

struct HistoryArguments
{
    std::optional<std::int64_t> job;
    std::int64_t limit = INT64_MAX;
    std::string text;
    bool jobsOnly = false;
    bool isLocal = false;
    std::string file;
    bool force = false;
};

struct PruneArguments
{
    int days = 0;
    bool yes = false;
    bool dryRun = false;
};

struct SimulateArguments
{
    std::string file;
    std::optional<double> arrival;
    std::optional<double> serviceMs;
    std::string service;
    std::optional<int> consumers;
    std::optional<int> syncWorkers;
    std::optional<double> failure;
    std::optional<int> maxDeliveries;
    bool noRetry = false;
    std::optional<double> seconds;
    std::optional<std::uint64_t> seed;
    std::optional<double> targetMs;
};

struct QueryArguments
{
    std::vector<std::string> words;
    bool all = false;
    bool local = false;
    std::int64_t limit = INT64_MAX;
};

struct KeysArguments
{
    std::string process;
    std::optional<std::string> key;
    std::string stage;
    bool local = false;
};

struct KeyTransferArguments
{
    std::string file;
    std::string stage;
    std::string table;
    std::string variable;
    bool fromElsewhere = false;
    bool force = false;
};

// Each is in the file named after its command. The declare_ files give them their arguments.
Result<> sandboxCommand(const Invocation &invocation, const SandboxArguments &arguments);
Result<> addProfileCommand(const Invocation &invocation, const ProfileArguments &arguments);
Result<> listProfilesCommand(const Invocation &invocation);
Result<> removeProfileCommand(const Invocation &invocation, const ProfileArguments &arguments);
Result<> signInCommand(const Invocation &invocation, const ProfileArguments &arguments);
Result<> signOutCommand(const Invocation &invocation, const ProfileArguments &arguments);
/// If the bus needs a person and nobody is signed in: prompts at a terminal, and fails elsewhere.
Result<> ensureSignedIn(const Invocation &invocation);
Result<> doctorCommand(const Invocation &invocation, const DoctorArguments &arguments);
Result<> showEntityCommand(const Invocation &invocation, const EntityArguments &arguments);
Result<> createEntityCommand(const Invocation &invocation, const EntityArguments &arguments);
Result<> switchEntityCommand(const Invocation &invocation, const EntityArguments &arguments,
                             bool enables);
Result<> setEntityCommand(const Invocation &invocation, const EntityArguments &arguments);
Result<> deleteEntityCommand(const Invocation &invocation, const EntityArguments &arguments);
Result<> addRuleCommand(const Invocation &invocation, const EntityArguments &arguments);
Result<> removeRuleCommand(const Invocation &invocation, const EntityArguments &arguments);
Result<> composeCommand(const Invocation &invocation, const ComposeArguments &arguments);
Result<> metricsCommand(const Invocation &invocation, const std::optional<double> &hours);
Result<> applyTopologyCommand(const Invocation &invocation, const TopologyArguments &arguments);
Result<> exportTopologyCommand(const Invocation &invocation,
                               const TopologyExportArguments &arguments);
Result<> sendCommand(const Invocation &invocation, const SendArguments &arguments);
Result<> runCommand(const Invocation &invocation, const RunArguments &arguments);
Result<> enginesCommand(const Invocation &invocation);
/// Pauses or resumes.
Result<> pauseStageCommand(const Invocation &invocation, const StageArguments &arguments,
                           bool pauses);
Result<> setStageCommand(const Invocation &invocation, const StageArguments &arguments);
Result<> statusCommand(const Invocation &invocation, const std::vector<std::string> &paths);
Result<> peekCommand(const Invocation &invocation, const PeekArguments &arguments);
Result<> searchCommand(const Invocation &invocation, const SearchArguments &arguments);
Result<> listDeadLettersCommand(const Invocation &invocation, const DeadLetterArguments &arguments);
Result<> groupDeadLettersCommand(const Invocation &invocation,
                                 const DeadLetterArguments &arguments);
Result<> exportDeadLettersCommand(const Invocation &invocation,
                                  const DeadLetterArguments &arguments);
/// Replays or discards dead letters.
Result<> takeOutCommand(const Invocation &invocation, const JobArguments &arguments,
                        deadletters::Action action);
/// The same for deferred and scheduled messages.
Result<> takeSetAsideCommand(const Invocation &invocation, const JobArguments &arguments,
                             deadletters::Action action);
/// Moves or purges active messages.
Result<> takeActiveCommand(const Invocation &invocation, const JobArguments &arguments,
                           deadletters::Action action);
Result<> importCommand(const Invocation &invocation, const JobArguments &arguments);
Result<> restoreCommand(const Invocation &invocation, const JobArguments &arguments);
Result<> resumeCommand(const Invocation &invocation, const JobArguments &arguments);
Result<> historyCommand(const Invocation &invocation, const HistoryArguments &arguments);
Result<> noteCauseCommand(const Invocation &invocation, const CauseNoteArguments &arguments);
Result<> pruneCommand(const Invocation &invocation, const PruneArguments &arguments);
Result<> queryCommand(const Invocation &invocation, const QueryArguments &arguments);
Result<> simulateCommand(const Invocation &invocation, const SimulateArguments &arguments);
Result<> showKeysCommand(const Invocation &invocation, const KeysArguments &arguments);
Result<> forgetKeysCommand(const Invocation &invocation, const KeysArguments &arguments);
Result<> exportKeysCommand(const Invocation &invocation, const KeyTransferArguments &arguments);
Result<> importKeysCommand(const Invocation &invocation, const KeyTransferArguments &arguments);

// The commands that work on a project file or the data folder, and need no bus.
Result<> initCommand(const Invocation &invocation, const InitArguments &arguments);
Result<> checkCommand(const Invocation &invocation, const std::string &file);
Result<> backupCommand(const Invocation &invocation, const std::string &folder);
Result<> restoreBackupCommand(const Invocation &invocation, const std::string &folder);

/// All of a file or a pipe, or with an empty path of standard input. Fails if no bus would take it.
Result<std::string> readBody(const std::string &path, const std::stop_token &stop = {});

/// Fails without a terminal, and points to --yes.
Result<> checkCanAsk();
/// Fails if the file exists, unless it is forced or the operator agrees on a terminal.
Result<> confirmReplacing(const Invocation &invocation, const std::string &file, bool force);
/// What was given with --confirm. If a production profile needs it, it asks on a terminal.
std::string confirmationFor(const Invocation &invocation, const std::string &entity);
/// Fails on a production profile unless the name is given or typed. An empty one is the profile's.
Result<> confirmChange(const Invocation &invocation, std::string name);

} // namespace weir::app
