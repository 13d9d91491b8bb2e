#include "core/engine/dedupe_stage.h"

#include "core/bus/inquiries.h"
#include "core/engine/dedupe_pipeline.h"
#include "core/keys/stage_state.h"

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
        : m_settings(settings), m_comparison(settings)
    {}

    bus::Route::Ends ends() const override
    {
        return {.from = m_settings.from, .to = m_settings.to, .needsSoleUse = true};
    }

    Result<> prepare(const workspace::Workspace &workspace) override
    {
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
        if (!m_ledger)
            m_ledger.emplace(m_settings.name, m_comparison, context);
        if (route.connection().capabilities().safePeek)
            WEIR_TRY(m_ledger->reconcile(route.receiver().management()));
        else
            m_ledger->forgetDoubts();
        Result<> outcome =
            DedupePipeline({m_settings, m_comparison, *m_store, *m_ledger, route, context}).run();
        // An export from while it ran is now out of date.
        const Result<> marked = m_state->markAsCurrent();
        return outcome ? marked : outcome;
    }

private:
    Result<> openStore(const workspace::Workspace &workspace)
    {
        const keys::StageState &state = m_state.emplace(keys::StageState{workspace, m_settings});
        WEIR_ASSIGN(m_store, state.openStore());
        return state.checkIsCurrent();
    }

    project::DedupeSettings m_settings;
    dedupe::Comparison m_comparison;
    std::optional<keys::StageState> m_state;
    std::unique_ptr<dedupe::StateStore> m_store;
    std::optional<DedupeLedger> m_ledger;
};

} // namespace

std::unique_ptr<Stage> makeDedupeStage(const project::DedupeSettings &settings)
{
    return std::make_unique<DedupeStage>(settings);
}

} // namespace weir::engine
