#include "core/engine/consumer/stage/consumer_stage.h"

#include "core/bus/queue_queries.h"
#include "core/engine/consumer/stage/consumer_loop.h"
#include "core/project/builtin/builtin.h"
#include "core/project/workspace/workspace.h"

namespace weir::engine {
namespace {

class ConsumerStage : public Stage
{
public:
    ConsumerStage(project::ConsumerSettings settings, std::shared_ptr<readmodel::Writer> readModel)
        : m_settings(std::move(settings)), m_readModel(std::move(readModel))
    {}

    bus::Route::Ends ends() const override { return {m_settings.from, m_settings.to}; }

    Result<> prepare(const workspace::Workspace &workspace) override
    {
        WEIR_TRY(handlers::make(m_settings.handler));
        WEIR_ASSIGN(const std::string statePath,
                    workspace.statePath(m_settings.name + "@consumer"));
        m_records.reset();
        WEIR_ASSIGN(m_records, consumer::Records::open(statePath, m_settings, m_readModel));
        WEIR_ASSIGN(const std::string modelPath, workspace.readModelPath());
        return m_readModel->open(modelPath);
    }

    Result<> serve(bus::Route &route, StageContext &context) override
    {
        if (!m_counters)
            m_counters.emplace(m_settings, context);
        WEIR_TRY(m_counters->reconcile(route.receiver()));
        WEIR_ASSIGN(const bool mayGiveBackFreely,
                    bus::mayGiveBackFreely(route.connection(), m_settings.from));
        WEIR_TRY(route.receiver().recoverOrder());
        Result<> outcome =
            ConsumerLoop({m_settings, *m_records, *m_counters, route, context, mayGiveBackFreely})
                .run();
        if (outcome && context.isPaused())
            m_counters->reset(); // The operator has stepped in.
        return outcome;
    }

private:
    project::ConsumerSettings m_settings;
    std::shared_ptr<readmodel::Writer> m_readModel;
    std::unique_ptr<consumer::Records> m_records;
    std::optional<ConsumerCounters> m_counters;
};

} // namespace

std::unique_ptr<Stage> makeConsumerStage(const project::ConsumerSettings &settings,
                                         std::shared_ptr<readmodel::Writer> readModel)
{
    return std::make_unique<ConsumerStage>(settings, std::move(readModel));
}

} // namespace weir::engine
