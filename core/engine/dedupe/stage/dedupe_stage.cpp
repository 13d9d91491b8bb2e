#include "core/engine/dedupe/stage/dedupe_stage.h"

#include "core/bus/queue_queries.h"
#include "core/engine/dedupe/keys/stage_state.h"
#include "core/engine/dedupe/stage/baton_custody.h"
#include "core/engine/dedupe/stage/dedupe_pipeline.h"
#include "core/engine/dedupe/stage/sequence_custody.h"
#include "core/project/workspace/workspace.h"
#include "core/support/retry.h"
#include "core/support/storage/folder.h"

namespace weir::engine {
namespace {

/// Any engine can open a shared store, so the bus must give each key one owner at a time.
Result<> checkKeysHaveOneOwner(bus::Route &route)
{
    const std::string &input = route.receiver().address();
    const auto refuse = [](std::string_view reason) {
        return fail(ErrorKind::Refused,
                    "With store = \"azure-table\" two engines could judge one "
                    "key at once here: {}",
                    reason);
    };
    if (route.receiver().usesSessions()) {
        return route.hasTransactions()
                   ? Result<>()
                   : refuse("without transactions, one that has lost a session could still send.");
    }
    WEIR_ASSIGN(const auto consumers, bus::consumersOf(route.connection(), input));
    if (consumers) // The route has made sure that it is the only one.
        return {};
    if (!route.connection().capabilities().sessions)
        return refuse("this bus has no message sessions, and does not say who else consumes.");
    return refuse(fmt::format("{} has no message sessions. Read from an entity with sessions = "
                              "true, and give each key's messages one session, as send does.",
                              input));
}

class DedupeStage : public Stage
{
public:
    explicit DedupeStage(const project::DedupeSettings &settings)
        : m_settings(settings), m_comparison(settings), m_fields(m_comparison)
    {}

    bus::Route::Ends ends() const override
    {
        return {.from = m_settings.from, .to = m_settings.to, .needsSoleUse = true};
    }

    Result<> prepare(const workspace::Workspace &workspace) override
    {
        m_holder = fmt::format("{}, in {}", storage::operatorName(), workspace.dataFolder());
        return m_settings.isShared() ? Result<>() : openStore(workspace);
    }

    Result<> reachState(const workspace::Workspace &workspace) override
    {
        return m_settings.isShared() ? openStore(workspace) : Result<>();
    }

    Result<> serve(bus::Route &route, StageContext &context) override
    {
        if (m_settings.isShared())
            WEIR_TRY(checkKeysHaveOneOwner(route));
        if (!m_counters)
            m_counters.emplace(m_settings.name, context);
        WEIR_TRY(m_counters->reconcile(route.receiver()));
        StoreExecutor executor(m_fields, *m_store, *m_ledger, m_settings.deletions);
        const Custody::Parts parts{route, context, executor};
        Result<> outcome = route.connection().capabilities().positions ? judgeBySequence(parts)
                                                                       : judgeWithBaton(parts);
        // An export from while it ran is now out of date.
        const Result<> marked = m_state->markAsCurrent();
        return outcome ? marked : outcome;
    }

    Result<> doubtOutputs(StageContext &context, const std::string &why) override
    {
        WEIR_TRY(m_store->withdrawAll());
        context.noteResending(why);
        return {};
    }

private:
    Result<> judge(const Custody::Parts &parts, Custody &custody)
    {
        WEIR_TRY(parts.route.receiver().recoverOrder());
        Deletions deletions(parts, m_state->workspace, m_settings);
        return DedupePipeline({m_settings, parts.executor, custody, deletions, m_fields,
                               *m_counters, parts.route, parts.context})
            .run();
    }

    Result<> judgeBySequence(const Custody::Parts &parts)
    {
        SequenceCustody custody(parts, m_settings.isShared());
        if (m_standsBy)
            WEIR_TRY(custody.standBy());
        WEIR_TRY(custody.begin());
        Result<> outcome = judge(parts, custody);
        m_standsBy = custody.hasMetRival();
        return outcome;
    }

    Result<> judgeWithBaton(const Custody::Parts &parts)
    {
        using Carrier = BatonCustody::Carrier;
        if (!parts.route.connection().capabilities().keepsBatons)
            m_carrier = std::max(m_carrier, Carrier::Message);
        BatonCustody custody(parts, m_carrier, m_holder);
        const Result<> begun = custody.begin();
        if (begun)
            return judge(parts, custody);
        if (mayPass(begun.error()) || begun.error().kind == ErrorKind::Cancelled
            || begun.error().kind == ErrorKind::Storage || m_carrier == Carrier::None)
            return begun;
        // The refusal may have ended the connection, and the next one tries another way.
        m_carrier = m_carrier == Carrier::Broker ? Carrier::Message : Carrier::None;
        return {};
    }

    Result<> openStore(const workspace::Workspace &workspace)
    {
        const keys::StageState &state = m_state.emplace(keys::StageState{workspace, m_settings});
        m_store.reset();
        WEIR_ASSIGN(m_store, state.openStore({}, std::bind_front(&DedupeStage::record, this)));
        WEIR_TRY(state.checkIsCurrent());
        WEIR_ASSIGN(const std::string path, workspace.statePath(m_settings.name));
        WEIR_ASSIGN(m_ledger, ledger::Recorder::open(path, m_settings));
        return {};
    }

    Result<> record(std::span<dedupe::Case> batch, storage::Database *database)
    {
        for (dedupe::Case &judged : batch) {
            if (judged.news != dedupe::Case::News::Changed || !judged.previousBody)
                continue;
            judged.differences = m_comparison.differences(*judged.previousBody, judged.body);
            if (judged.differences && judged.differences->empty()) // As after a new comparison.
                judged.news = dedupe::Case::News::Unchanged;
        }
        return batch.empty() ? Result<>() : m_ledger->record(batch, database);
    }

    project::DedupeSettings m_settings;
    dedupe::Comparison m_comparison;
    IgnoredFields m_fields;
    std::optional<keys::StageState> m_state;
    std::unique_ptr<ledger::Recorder> m_ledger;
    std::unique_ptr<dedupe::StateStore> m_store;
    std::optional<DedupeCounters> m_counters;
    std::string m_holder;
    BatonCustody::Carrier m_carrier = BatonCustody::Carrier::Broker;
    bool m_standsBy = false;
};

} // namespace

std::unique_ptr<Stage> makeDedupeStage(const project::DedupeSettings &settings)
{
    return std::make_unique<DedupeStage>(settings);
}

} // namespace weir::engine
