#include "core/engine/dedupe_stage.h"

#include "core/engine/dedupe_pipeline.h"
#include "core/workspace/workspace.h"

namespace weir::engine {
namespace {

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
        WEIR_ASSIGN(const std::string path, workspace.statePath(m_settings.name));
        WEIR_ASSIGN(m_store, dedupe::StateStore::open(
                                 path, {m_comparison.signature(), m_settings.keepBodies}));
        return {};
    }

    Result<> serve(bus::Route &route, StageContext &context) override
    {
        if (!m_ledger)
            m_ledger.emplace(m_settings.name, m_comparison, context);
        if (route.connection().capabilities().safePeek)
            WEIR_TRY(m_ledger->reconcile(route.receiver().management()));
        else
            m_ledger->forgetDoubts();
        return DedupePipeline({m_settings, m_comparison, *m_store, *m_ledger, route, context})
            .run();
    }

private:
    project::DedupeSettings m_settings;
    dedupe::Comparison m_comparison;
    std::unique_ptr<dedupe::StateStore> m_store;
    std::optional<DedupeLedger> m_ledger;
};

} // namespace

std::unique_ptr<Stage> makeDedupeStage(const project::DedupeSettings &settings)
{
    return std::make_unique<DedupeStage>(settings);
}

} // namespace weir::engine
