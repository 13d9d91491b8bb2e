#pragma once

#include "core/bus/dialect/layout.h"
#include "core/handlers/catalog.h"
#include "core/project/retry_policy.h"
#include "core/support/files/record_options.h"
#include <optional>
#include <set>

namespace weir::project {

struct DedupeSettings
{
    enum class Compare { Bytes, Json };
    enum class Duplicates { Tag, Drop };
    enum class Store { Sqlite, AzureTable };

    std::string name;
    std::string from;
    std::string to;
    Compare compare = Compare::Bytes;
    std::vector<std::string> ignore; ///< JSON pointers.
    Duplicates duplicates = Duplicates::Tag;
    bool keepBodies = true;
    Store store = Store::Sqlite;
    std::string table = "weirkeys";
    /// The environment variable that holds the storage account's connection string.
    std::string connectionVariable = "WEIR_TABLE_CONNECTION";
    bool deletions = false;
    int deletionLimit = 10; ///< In percent of a process's keys. Beyond it a person decides.
    int ledgerDays = 30;    ///< 0 records nothing.
    /// For senders that cannot set properties: the name of every message's process, and the fields
    /// of the body that make its key. Either may be empty.
    std::string process;
    std::vector<std::string> keyFields;

    bool isShared() const { return store == Store::AzureTable; }
};

struct ConsumerSettings
{
    static constexpr int maxConcurrency = 256;

    std::string name;
    std::string from;
    std::string to; ///< May be empty.
    int concurrency = 1;
    handlers::Settings handler;
    handlers::RetryPolicy retry;
    Milliseconds timeout = std::chrono::minutes(5);
    int pauseAfter = 20;
    bool transactions = true;
};

/// A folder whose files are sent as they arrive.
struct FeedSettings
{
    std::string process;
    std::string folder; ///< Absolute.
    std::string to;
    files::RecordOptions records;
    bool snapshot = false;
    Milliseconds every{0}; ///< How often one is due. With 0 that is learnt from the ledger.
    std::optional<Milliseconds> settle; ///< How long a file must rest, if the project says.
    std::string pattern;                ///< Of the files' names, with wildcards. Empty takes all.
};

/// When to raise an alert. Zero turns one off.
struct AlertSettings
{
    int deadLetterGrowth = 10;  ///< In one entity, within five minutes.
    int backlog = 100'000;      ///< In one stage's input.
    int duplicateRateFall = 30; ///< In percentage points.
    int deletionsHeld = 1;      ///< Keys whose deletion waits.
    int feedLate = 15;          ///< In percent of the time between two feeds.
    int feedSmall = 50;         ///< In percent of the usual size.
    std::string webhook;        ///< A URL, or `${NAME}` for one in the environment.

    /// That NAME; empty for a URL.
    std::string webhookVariable() const;
};

/// The entities and stages of a project file.
struct Project : dialect::Layout
{
    std::string name;
    std::vector<DedupeSettings> dedupeStages;
    std::vector<ConsumerSettings> consumers;
    std::vector<FeedSettings> feeds;
    std::vector<std::string> warnings; ///< On what is valid, but probably a mistake.
    std::optional<int> creditsPerSecond;
    AlertSettings alerts;

    /// `load` takes this in place of a path.
    static constexpr const char *builtInName = "built-in";

    static Project builtIn();
    static Result<Project> load(const std::string &path);
    /// Errors name `source` and the line. The files that it names are found from that path.
    static Result<Project> parse(std::string_view toml, const std::string &source);

    std::vector<std::string> stageNames() const;
    /// The entities that the stages read.
    std::vector<std::string> stageInputs() const;
    /// What the `command` handlers would run: a program and its arguments for each, for people.
    std::vector<std::string> programs() const;
    const ConsumerSettings *consumer(std::string_view stageName) const;
};

/// Fails unless Service Bus takes this as the name of a queue, a topic or a subscription.
Result<> checkName(const std::string &name, dialect::EntityKind kind);
Result<> checkTableName(const std::string &name);

} // namespace weir::project
