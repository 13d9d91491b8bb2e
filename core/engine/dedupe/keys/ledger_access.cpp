#include "core/engine/dedupe/keys/ledger_access.h"

#include "core/engine/dedupe/keys/ledger_wire.h"
#include "core/project/workspace/workspace.h"
#include "core/support/text.h"

#include <set>

namespace weir::keys {
namespace {

/// Each call asks the engine, on the thread that made the first.
class RemoteLedger : public ledger::Reader
{
public:
    RemoteLedger(const workspace::Workspace &workspace, team::EngineReport engine,
                 std::string stage, const std::stop_token &stop)
        : m_inquiry(workspace, stop), m_engine(std::move(engine)), m_stage(std::move(stage))
    {}

    Result<std::vector<std::string>> processes() override
    {
        WEIR_ASSIGN(auto names,
                    askForAll<std::string>(wire::ledgerProcessesVerb, {}, ledger::mostProcesses));
        std::ranges::transform(names, names.begin(), team::unescaped);
        return names;
    }

    Result<std::vector<ledger::Arrival>> arrivals(const std::string &process) override
    {
        WEIR_ASSIGN(const auto items, askForAll<wire::LedgerArrival>(wire::arrivalsVerb, process,
                                                                     ledger::mostArrivals));
        std::vector<ledger::Arrival> all;
        std::set<std::string> seen; // A feed that arrives between two answers shifts the list.
        for (const wire::LedgerArrival &item : items) {
            if (seen.insert(item.id).second)
                all.push_back(item.value(process));
        }
        return all;
    }

    Result<ledger::Page> entries(const ledger::Query &query) override
    {
        wire::LedgerQuestion question{.process = team::escaped(query.process),
                                      .number = query.limit,
                                      .arrival = team::escaped(query.arrival),
                                      .containing = team::escaped(query.containing),
                                      .after = team::escaped(query.after)};
        if (query.since)
            question.sinceMs = toUnixMs(*query.since);
        if (query.change)
            question.change = std::uint8_t(*query.change);
        WEIR_ASSIGN(const json::Node answer, ask(wire::entriesVerb, question));
        WEIR_ASSIGN(const auto items, team::pageIn<wire::LedgerEntry>(answer));
        ledger::Page page{.next = answer["next"].text};
        if (!answer.find("next") || (!page.next.empty() && page.next == query.after))
            return malformed();
        for (const wire::LedgerEntry &item : items.items) {
            const std::string bytes = team::unescaped(item.packed);
            std::string_view rest = bytes;
            std::optional<ledger::Entry> entry = ledger::unpackEntry(rest);
            if (!entry)
                return malformed();
            page.entries.emplace_back(std::move(*entry)).arrival = team::unescaped(item.arrival);
        }
        return page;
    }

    std::string origin() const override { return team::describe(m_engine); }

private:
    Failure malformed() const
    {
        return fail(ErrorKind::Refused, "{} gave a malformed answer.", m_engine.name());
    }

    Result<json::Node> ask(const char *verb, wire::LedgerQuestion question)
    {
        question.stage = m_stage;
        return m_inquiry.ask(m_engine, verb, json::encode(question));
    }

    template<typename Item>
    Result<std::vector<Item>> askForAll(const char *verb, const std::string &process,
                                        std::size_t most)
    {
        std::vector<Item> all;
        for (bool hasMore = true; hasMore && all.size() < most;) {
            WEIR_ASSIGN(auto page,
                        ask(verb, {.process = team::escaped(process), .number = std::ssize(all)})
                            .and_then(team::pageIn<Item>));
            std::ranges::move(page.items, std::back_inserter(all));
            hasMore = page.hasMore;
        }
        all.resize(std::min(all.size(), most));
        return all;
    }

    team::Inquiry m_inquiry;
    team::EngineReport m_engine;
    std::string m_stage;
};

const project::DedupeSettings *stageReading(const std::string &input,
                                            const project::Project &project)
{
    for (const project::DedupeSettings &stage : project.dedupeStages) {
        if (equalIgnoringCase(stage.from, input))
            return &stage;
    }
    return nullptr;
}

} // namespace

// Only a name from the project leads to a file: one from a heartbeat could be any path.
Result<std::shared_ptr<ledger::Reader>> reachLedger(const workspace::Workspace &workspace,
                                                    const team::Crew &crew,
                                                    const project::DedupeSettings &stage,
                                                    const std::stop_token &stop)
{
    const project::DedupeSettings *own = stageReading(stage.from, workspace.project());
    const bool isShared = own && own->isShared();
    std::vector<std::shared_ptr<ledger::Reader>> parts;
    std::set<std::pair<std::string, std::string>> asked; // Engines of one folder have one file.
    std::set<std::pair<std::string, std::string>> absent;
    for (const team::EngineReport &engine : crew.engines) {
        const project::DedupeSettings *theirs = stageReading(stage.from, engine.outline);
        if (!theirs || (isShared && engine.runsFrom(workspace.dataFolder())))
            continue;
        if (!engine.holds(theirs->name))
            absent.emplace(engine.host, engine.dataFolder);
        else if (asked.emplace(engine.host, engine.dataFolder).second)
            parts.push_back(std::make_shared<RemoteLedger>(workspace, engine, theirs->name, stop));
    }
    if (isShared) {
        WEIR_ASSIGN(const std::string path, workspace.statePath(own->name));
        parts.insert(parts.begin(), ledger::readerOfFile(path));
    }
    if (isShared || parts.size() > 1) {
        std::erase_if(absent, [&asked](const auto &folder) { return asked.contains(folder); });
        return ledger::joinedReader(std::move(parts),
                                    absent.empty()
                                        ? ""
                                        : fmt::format(", without the share of {} not running now",
                                                      counted(std::ssize(absent), "engine")));
    }
    WEIR_ASSIGN(const KeyAccess access, reachKeys(workspace, crew, stage, stop));
    if (access.engine)
        return std::make_shared<RemoteLedger>(workspace, *access.engine, access.settings.name,
                                              stop);
    return workspace.statePath(access.settings.name).map(ledger::readerOfFile);
}

} // namespace weir::keys
