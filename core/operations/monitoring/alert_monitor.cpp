#include "core/operations/monitoring/alert_monitor.h"

#include "core/engine/metrics/prometheus.h"
#include "core/project/workspace/workspace.h"
#include "core/support/http/client.h"
#include "core/support/json/node.h"
#include "core/support/retry.h"

namespace weir::monitoring {
namespace {

using namespace metrics;
using namespace std::chrono_literals;

constexpr Milliseconds savingInterval = 5s;
constexpr std::size_t mostUnsent = 200;

StageTotals countsOf(const StageStatus *stage)
{
    return stage ? StageTotals{stage->dedupe.total,
                               stage->consumer ? stage->consumer->total : ConsumerTally()}
                 : StageTotals();
}

// Chat services show `text`, and take what is in angle brackets for a mention or a link.
std::string payloadOf(const Alert &alert, const std::string &busName)
{
    const std::string line =
        fmt::format("{}Weir on {}: {}", alert.isFiring ? "" : "Resolved. ", busName, alert.text);
    return json::compact(
        json::Node::object()
            .add("text",
                 QString::fromStdString(line).replace('<', "‹").replace('>', "›").toStdString())
            .add("alert", alert.kind)
            .add("subject", alert.subject)
            .add("state", alert.isFiring ? "firing" : "resolved")
            .add("bus", busName)
            .add("time", isoText(alert.time)));
}

/// Posts the alert to the project's webhook, as JSON. It blocks, and tries again for a minute
/// unless it is stopped. An error never repeats the address, which may be a secret.
Result<> post(const workspace::Workspace &workspace, const Alert &alert,
              const std::stop_token &stop)
{
    const project::AlertSettings &settings = workspace.project().alerts;
    if (settings.webhook.empty()) // A reload has removed it.
        return {};
    const std::string variable = settings.webhookVariable();
    const QUrl url(variable.empty() ? QString::fromStdString(settings.webhook)
                                    : qEnvironmentVariable(variable.c_str()));
    if (!url.scheme().startsWith("http") || url.host().isEmpty())
        return fail(
            ErrorKind::BadInput,
            "An alert was not sent: the webhook's variable holds no http:// or https:// address.");
    QNetworkRequest request(url);
    request.setHeader(QNetworkRequest::ContentTypeHeader, "application/json");

    http::Client client({workspace.wayTo(url)});
    for (Backoff backoff(std::chrono::minutes(1));;) {
        // Without the stop, so that a last alert still goes out while the program ends.
        const Result<http::Answer> answer =
            client.send({"POST", request, payloadOf(alert, workspace.busName())}, {});
        if (answer && answer->status / 100 == 2)
            return {};
        const Error error =
            !answer ? answer.error()
                    : Error{answer->status >= 500 || answer->status == 429 ? ErrorKind::Transient
                                                                           : ErrorKind::Refused,
                            fmt::format("It answered HTTP {}.", answer->status)};
        if (!backoff.waitAfter(error, stop))
            return fail(error.kind, "An alert did not reach the webhook. {}", error.message);
    }
}

} // namespace

Result<History> openHistory(const workspace::Workspace &workspace)
{
    return workspace.statePath("@metrics").and_then(History::open);
}

AlertMonitor::AlertMonitor(std::shared_ptr<const workspace::Workspace> workspace)
{
    m_state.update([&](State &state) {
        state.alerts.emplace(workspace->project());
        state.workspace = std::move(workspace);
    });
    m_keeper.emplace("metrics", [this](const std::stop_token &stop) { keepHistory(stop); });
    startCaller();
}

std::shared_ptr<const workspace::Workspace> AlertMonitor::currentWorkspace() const
{
    return m_state.update([](const State &state) { return state.workspace; });
}

void AlertMonitor::startCaller()
{
    if (!m_caller && !currentWorkspace()->project().alerts.webhook.empty())
        m_caller.emplace("webhook", [this](const std::stop_token &stop) { callWebhook(stop); });
}

std::vector<Alert> AlertMonitor::observe(const EngineSnapshot &engine, const BusSnapshot &bus)
{
    const Timestamp time = now();
    const LedgerWatch::Findings findings = m_ledgers.observe(currentWorkspace(), engine, time);
    return m_state.update([&](State &state) {
        const project::Project &project = state.workspace->project();
        if (std::exchange(state.countsFromZero, false))
            state.engine = {};
        bool isRunning = false;
        for (const StageStatus &stage : engine.stages) {
            const StageTotals before = countsOf(state.engine.stage(stage.name));
            const StageTotals after = countsOf(&stage);
            const StageTotals added{after.judged - before.judged, after.handled - before.handled};
            state.totals[stage.name] += added;
            state.unsaved.added[stage.name] += added;
            isRunning =
                isRunning || stage.state == StageStatus::State::Running
                || added.judged.received() + added.handled.settled() + added.handled.retried > 0;
        }
        const Timestamp last = std::exchange(state.observedAt, time).value_or(time);
        if (isRunning) {
            state.unsaved.end = time;
            state.unsaved.seconds += std::max(toSeconds(time - last), 0.001);
            state.unsaved.backlog = bus.backlogOf(project.stageInputs());
        }
        state.engine = engine;
        state.health.observe(engine, time);
        if (state.bus.readAt != bus.readAt || state.bus.problem || bus.problem)
            state.bus = bus;

        // Without the usual duplicate rates, a fall would be taken for the usual.
        std::vector<Alert> news =
            state.hasRecalled ? state.alerts->observe(engine, bus, time) : std::vector<Alert>();
        for (const auto &[stage, found] : findings) {
            if (found)
                std::ranges::move(state.alerts->observeFeeds(stage, *found, time),
                                  std::back_inserter(news));
            else
                state.problems.insert(found.error().message);
        }
        if (!project.alerts.webhook.empty() && state.unsent.size() < mostUnsent)
            state.unsent.insert(state.unsent.end(), news.begin(), news.end());
        return news;
    });
}

void AlertMonitor::readLedgers(const EngineSnapshot &engine, const std::stop_token &stop)
{
    m_ledgers.readNow(currentWorkspace(), engine, stop);
}

void AlertMonitor::engineRestarted()
{
    m_state.update([](State &state) { state.countsFromZero = true; });
}

void AlertMonitor::follow(const std::shared_ptr<const workspace::Workspace> &workspace)
{
    m_state.update([&](State &state) {
        state.workspace = workspace;
        state.alerts->follow(workspace->project());
        state.countsFromZero = true;
    });
    startCaller();
}

void AlertMonitor::setProcessFigures(const ProcessFigures &figures)
{
    m_state.update([&](State &state) { state.process = figures; });
}

Health AlertMonitor::health() const
{
    return m_state.update([](const State &state) { return state.health; });
}

std::vector<Alert> AlertMonitor::firing() const
{
    return m_state.update([](const State &state) { return state.alerts->firing(); });
}

std::optional<std::string> AlertMonitor::prometheusText() const
{
    return m_state.update([](const State &state) {
        return state.hasRecalled ? std::optional(
                   metrics::prometheusText(state.totals, state.engine, state.bus,
                                           state.alerts->firing(), state.health, state.process))
                                 : std::nullopt;
    });
}

std::vector<Timeline::Sample> AlertMonitor::takeEarlierSamples()
{
    return m_state.update([](State &state) { return std::exchange(state.earlier, {}); });
}

std::vector<std::string> AlertMonitor::takeProblems()
{
    const std::set<std::string> problems =
        m_state.update([](State &state) { return std::exchange(state.problems, {}); });
    return {problems.begin(), problems.end()};
}

void AlertMonitor::note(const Result<> &outcome)
{
    if (!outcome)
        m_state.update([&](State &state) { state.problems.insert(outcome.error().message); });
}

Result<> AlertMonitor::recall(const History &history)
{
    WEIR_ASSIGN(const Totals totals, history.totals());
    WEIR_ASSIGN(Alerts::Baselines baselines, history.baselines());
    WEIR_ASSIGN(std::vector<Timeline::Sample> samples, history.samplesSince(now() - 1h));
    m_state.update([&](State &state) {
        for (const auto &[stage, counts] : totals)
            state.totals[stage] += counts;
        state.alerts->recall(std::move(baselines));
        state.earlier = std::move(samples);
    });
    return {};
}

// Metrics are not worth stopping for, so a failure here is only reported.
void AlertMonitor::keepHistory(const std::stop_token &stop)
{
    const Result<History> history = openHistory(*currentWorkspace());
    note(history.and_then([this](const History &opened) { return recall(opened); }));
    m_state.update([](State &state) { state.hasRecalled = true; });
    for (bool goesOn = history.has_value(); goesOn;) {
        goesOn = sleepFor(savingInterval, stop);
        const auto [entry, baselines] = m_state.update([](State &state) {
            return std::pair(std::exchange(state.unsaved, {}), state.alerts->baselines());
        });
        if (entry.seconds > 0)
            note(history->add(entry, baselines));
    }
}

void AlertMonitor::callWebhook(const std::stop_token &stop)
{
    for (bool goesOn = true; goesOn;) {
        m_state.waitUntil([](const State &state) { return !state.unsent.empty(); }, stop);
        goesOn = !stop.stop_requested();
        for (const Alert &alert :
             m_state.update([](State &state) { return std::exchange(state.unsent, {}); })) {
            const Result<> posted = post(*currentWorkspace(), alert, stop);
            note(posted);
            if (!posted && stop.stop_requested())
                return;
        }
    }
}

} // namespace weir::monitoring
