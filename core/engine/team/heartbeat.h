#pragma once

#include "core/engine/team/engine_report.h"

// The heartbeat's format. A member that a later release adds must be optional.
namespace weir::team {

using Counts = std::vector<std::int64_t>;

struct WireProcess
{
    std::string name;
    Counts verdicts;

    template<typename Fields>
    void read(Fields &field)
    {
        field("name", name);
        field("verdicts", verdicts);
    }
};

struct WireDedupe
{
    Counts verdicts;
    std::vector<WireProcess> processes;
    std::string resending;
    std::int64_t resendingSinceMs = 0;
    bool comparesJson = false;
    std::vector<std::string> ignore;
    bool dropsDuplicates = false;
    bool keepsBodies = false;
    std::optional<int> deletionLimit; ///< Only if it sends deletions.

    template<typename Fields>
    void read(Fields &field)
    {
        field("verdicts", verdicts);
        field("processes", processes);
        field("resending", resending);
        field("resending_since_ms", resendingSinceMs);
        field("compares_json", comparesJson);
        field("ignore", ignore);
        field("drops_duplicates", dropsDuplicates);
        field("keeps_bodies", keepsBodies);
        field("deletion_limit", deletionLimit);
    }
};

struct WireConsumer
{
    std::string handler;
    Counts outcomes;
    int concurrency = 1;
    int busy = 0;
    int pausedAfter = 0;
    std::string lastReason;
    std::vector<double> latencies;

    template<typename Fields>
    void read(Fields &field)
    {
        field("handler", handler);
        field("outcomes", outcomes);
        field("concurrency", concurrency);
        field("busy", busy);
        field("paused_after", pausedAfter);
        field("last_reason", lastReason);
        field("latencies", latencies);
    }
};

struct WireWarning
{
    std::string topic;
    std::string text;

    template<typename Fields>
    void read(Fields &field)
    {
        field("topic", topic);
        field("text", text);
    }
};

struct WireStage
{
    std::string name;
    std::string from;
    std::string to;
    std::string state;
    std::optional<std::string> problem;
    std::optional<bool> transactions;
    std::int64_t unknownOutcomes = 0;
    std::string pausedBy;
    std::string standsByFor;
    std::optional<WireDedupe> dedupe;
    std::optional<WireConsumer> consumer;
    std::optional<std::vector<WireWarning>> warnings;

    template<typename Fields>
    void read(Fields &field)
    {
        field("name", name);
        field("from", from);
        field("to", to);
        field("state", state);
        field("problem", problem);
        field("transactions", transactions);
        field("unknown_outcomes", unknownOutcomes);
        field("paused_by", pausedBy);
        field("stands_by_for", standsByFor);
        field("dedupe", dedupe);
        field("consumer", consumer);
        field("warnings", warnings);
    }
};

struct WireEntity
{
    std::string path;
    int kind = 0;
    std::string forwardTo;
    std::string filter;

    template<typename Fields>
    void read(Fields &field)
    {
        field("path", path);
        field("kind", kind);
        field("forward_to", forwardTo);
        field("filter", filter);
    }
};

struct WireAlert
{
    std::string kind;
    std::string subject;
    std::string text;

    template<typename Fields>
    void read(Fields &field)
    {
        field("kind", kind);
        field("subject", subject);
        field("text", text);
    }
};

struct Heartbeat
{
    std::string id;
    std::string place;
    std::string host;
    std::string user;
    std::string folder;
    std::string version;
    std::int64_t startedMs = 0;
    int reloads = 0;
    bool hasStopped = false;
    std::int64_t ignored = 0;
    std::string project;
    std::vector<WireStage> stages;
    std::vector<WireEntity> entities;
    std::vector<Pause> pauses;
    std::optional<std::vector<WireAlert>> alerts;

    template<typename Fields>
    void read(Fields &field)
    {
        field("id", id);
        field("place", place);
        field("host", host);
        field("user", user);
        field("folder", folder);
        field("version", version);
        field("started_ms", startedMs);
        field("reloads", reloads);
        field("stopped", hasStopped);
        field("ignored", ignored);
        field("project", project);
        field("stages", stages);
        field("entities", entities);
        field("pauses", pauses);
        field("alerts", alerts);
    }
};

} // namespace weir::team
