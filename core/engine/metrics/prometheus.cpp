#include "core/engine/metrics/prometheus.h"

#include <QString>
#include <fmt/format.h>

namespace weir::metrics {
namespace {

class Page
{
public:
    using Labels = std::initializer_list<std::pair<const char *, std::string>>;

    void family(const char *name, const char *type, const char *help)
    {
        m_name = name;
        m_text += fmt::format("# HELP weir_{0} {1}\n# TYPE weir_{0} {2}\n", name, help, type);
    }

    template<typename Number>
    void add(Labels labels, Number value)
    {
        std::vector<std::string> pairs;
        for (const auto &[name, text] : labels)
            pairs.push_back(fmt::format("{}=\"{}\"", name,
                                        QString::fromStdString(text)
                                            .replace('\\', R"(\\)")
                                            .replace('"', "\\\"")
                                            .replace('\n', "\\n")
                                            .toStdString()));
        m_text += pairs.empty()
                      ? fmt::format("weir_{} {}\n", m_name, value)
                      : fmt::format("weir_{}{{{}}} {}\n", m_name, fmt::join(pairs, ","), value);
    }

    const std::string &text() const { return m_text; }

private:
    std::string m_name;
    std::string m_text;
};

void addTotals(Page &page, const Totals &totals, const EngineSnapshot &engine)
{
    const auto totalsOf = [&totals](const StageStatus &stage) {
        const auto found = totals.find(stage.name);
        return found == totals.end() ? StageTotals() : found->second;
    };
    page.family("dedupe_messages_total", "counter",
                "Messages that have left a dedupe stage's input, over all runs.");
    for (const StageStatus &stage : engine.stages) {
        constexpr std::array verdicts{"new", "changed", "duplicate", "stale", "dead_lettered"};
        for (std::size_t i = 0; i < verdicts.size() && !stage.consumer; ++i)
            page.add({{"stage", stage.name}, {"verdict", verdicts[i]}},
                     totalsOf(stage).judged[dedupe::Verdict(i)]);
    }
    page.family("dedupe_deletions_total", "counter",
                "Deletions that a dedupe stage has sent in this run.");
    for (const StageStatus &stage : engine.stages) {
        if (!stage.consumer)
            page.add({{"stage", stage.name}}, stage.dedupe.deleted);
    }
    page.family("consumer_messages_total", "counter",
                "What became of a consumer's attempts, over all runs.");
    for (const StageStatus &stage : engine.stages) {
        const ConsumerTally all = totalsOf(stage).handled;
        for (const auto &[outcome, count] :
             {std::pair("completed", all.completed), std::pair("retried", all.retried),
              std::pair("dead_lettered", all.deadLettered), std::pair("stale", all.stale)}) {
            if (stage.consumer)
                page.add({{"stage", stage.name}, {"outcome", outcome}}, count);
        }
    }
}

void addStages(Page &page, const EngineSnapshot &engine, const Health &health)
{
    page.family("stage_running", "gauge", "1 while a stage is connected and not paused.");
    for (const StageStatus &stage : engine.stages)
        page.add({{"stage", stage.name}},
                 int(stage.state == StageStatus::State::Running && !stage.hasPausedItself()));
    page.family("stage_paused", "gauge", "1 while somebody of the team has paused a stage.");
    for (const StageStatus &stage : engine.stages)
        page.add({{"stage", stage.name}}, int(!stage.pausedBy.empty()));
    page.family("stage_standby", "gauge", "1 while a stage stands by for another engine.");
    for (const StageStatus &stage : engine.stages)
        page.add({{"stage", stage.name}}, int(!stage.standsByFor.empty()));
    page.family("stage_healthy", "gauge", "0 while a stage makes /healthz answer 503.");
    for (const StageStatus &stage : engine.stages)
        page.add({{"stage", stage.name}}, int(health.isGood(stage.name)));
    page.family("stage_transactions", "gauge", "1 if a stage uses transactions.");
    for (const StageStatus &stage : engine.stages) {
        if (stage.usesTransactions)
            page.add({{"stage", stage.name}}, int(*stage.usesTransactions));
    }
    page.family("consumer_latency_seconds", "gauge",
                "Percentiles over a consumer's last thousand messages.");
    for (const StageStatus &stage : engine.stages) {
        for (const int percentile : {50, 95, 99}) {
            if (const auto seconds =
                    stage.consumer ? stage.consumer->latency(percentile / 100.0) : std::nullopt)
                page.add({{"stage", stage.name}, {"percentile", std::to_string(percentile)}},
                         float(*seconds));
        }
    }
}

void addEntities(Page &page, const BusSnapshot &bus)
{
    const bool isFresh = bus.readAt && !bus.problem;
    page.family("counts_available", "gauge", "1 if the bus's counts could be read.");
    page.add({}, int(isFresh));
    page.family("entity_messages", "gauge", "Messages in a queue or subscription.");
    for (const auto &[settings, counts, isDisabled] : bus.entities) {
        if (!isFresh || settings.kind == dialect::EntityKind::Topic)
            continue;
        for (const auto &[state, count] :
             {std::pair("active", counts.active), std::pair("dead_letter", counts.deadLetters),
              std::pair("transfer_dead_letter", counts.transferDeadLetters),
              std::pair("scheduled", counts.scheduled)})
            page.add({{"entity", settings.path}, {"state", state}}, count);
    }
}

void addProcess(Page &page, const ProcessFigures &process)
{
    page.family("team_notes_ignored_total", "counter",
                "Control messages that were malformed or stale.");
    page.add({}, process.ignoredNotes);
    page.family("reloads_total", "counter", "What became of the requests to reload the project.");
    page.add({{"outcome", "reloaded"}}, process.reloads);
    page.add({{"outcome", "refused"}}, process.refusedReloads);
    page.add({{"outcome", "reverted"}}, process.revertedReloads);
    page.family("last_reload_successful", "gauge", "0 if the last reload was refused or reverted.");
    page.add({}, int(!process.hasLastReloadFailed));
}

} // namespace

std::string prometheusText(const Totals &totals, const EngineSnapshot &engine,
                           const BusSnapshot &bus, const std::vector<Alert> &alerts,
                           const Health &health, const ProcessFigures &process)
{
    Page page;
    addTotals(page, totals, engine);
    addStages(page, engine, health);
    addProcess(page, process);
    addEntities(page, bus);
    page.family("alert_firing", "gauge", "1 for each alert that is firing.");
    for (const Alert &alert : alerts)
        page.add({{"alert", alert.kind}, {"subject", alert.subject}}, 1);
    return page.text();
}

} // namespace weir::metrics
