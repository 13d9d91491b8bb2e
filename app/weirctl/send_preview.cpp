#include "app/weirctl/send_preview.h"

#include "app/weirctl/state_origin.h"
#include "core/operations/feeds/dry_run.h"
#include "core/support/json/encode.h"
#include "core/support/text.h"

namespace weir::app {
namespace {

json::Node forecastJson(const feeds::Forecast &forecast, bool isSnapshot)
{
    json::Node fields = json::Node::array();
    for (const ledger::FieldCount &field : forecast.fields)
        fields.add({},
                   json::Node::object().add("field", field.pointer).add("records", field.records));
    json::Node samples = json::Node::array();
    for (const ledger::Entry &entry : forecast.samples)
        samples.add({}, json::Node::object()
                            .add("key", entry.key)
                            .add("change", ledger::nameOf(entry.change))
                            .add("fields", json::encode(json::fieldsOf(entry.fields))));
    return json::Node::object()
        .add("stage", forecast.stage.name)
        .add("origin", forecast.origin)
        .add("new", forecast.added)
        .add("changed", forecast.changed)
        .add("unchanged", forecast.unchanged)
        .add("resent", forecast.resent)
        .add("gone", isSnapshot ? json::Node::integer(forecast.gone) : json::Node())
        .add("held", json::Node::boolean(forecast.wouldBeHeld))
        .add("fields", std::move(fields))
        .add("compared", forecast.compared)
        .add("samples", std::move(samples));
}

void printForecast(const feeds::Forecast &forecast, bool isSnapshot)
{
    constexpr std::size_t fieldsShown = 20;
    printLine(fmt::format("At the stage {}, by the keys of {}: {} new, {} changed, {} unchanged{}.",
                          oneLine(forecast.stage.name, 100), oneLine(forecast.origin, 300),
                          grouped(forecast.added), grouped(forecast.changed),
                          grouped(forecast.unchanged),
                          isSnapshot ? ", " + grouped(forecast.gone) + " gone" : ""));
    if (forecast.resent > 0)
        printLine(fmt::format("The stage's comparison has changed, so each key goes out once more: "
                              "{} of the unchanged too.",
                              grouped(forecast.resent)));
    if (forecast.wouldBeHeld)
        printLine(fmt::format("The deletions would wait for a person: {} of {} is over the limit "
                              "of {}%.",
                              grouped(forecast.gone), counted(forecast.keys, "key"),
                              forecast.stage.deletionLimit));
    if (!forecast.fields.empty()) {
        Rows rows{{"Changed field", forecast.compared == forecast.changed
                                        ? "Records"
                                        : "Of " + grouped(forecast.compared) + " compared"}};
        for (const ledger::FieldCount &field : forecast.fields) {
            if (rows.size() <= fieldsShown)
                rows.push_back({oneLine(field.pointer, 80), grouped(field.records)});
        }
        printLine("");
        printTable(rows, 1);
        if (forecast.fields.size() > fieldsShown)
            printLine(fmt::format("and {} more", forecast.fields.size() - fieldsShown));
    }
    if (!forecast.samples.empty())
        printLine("\nFor example:");
    for (const ledger::Entry &entry : forecast.samples)
        printLine(fmt::format(
            "  {:8} {}{}",
            entry.change == ledger::Change::Deleted ? "gone" : ledger::nameOf(entry.change),
            oneLine(entry.key, 60),
            entry.fields.empty() ? "" : "  " + oneLine(json::summary(entry.fields), 200)));
}

} // namespace

Result<> previewFeed(const Invocation &invocation, const feeds::CheckedFeed &checked,
                     const std::string &entity)
{
    const bool isSnapshot = checked.feed.isSnapshot;
    WEIR_ASSIGN(const team::Crew crew, crewFor(invocation, !checked.feed.isKeyed()));
    ProgressBar bar("Comparing");
    const auto showProgress = [&bar](std::int64_t done, std::int64_t total) {
        bar.show(done, total);
    };
    WEIR_ASSIGN(
        const std::vector<feeds::Forecast> forecasts,
        feeds::dryRun(checked, *invocation.workspace, crew, entity, showProgress, invocation.stop));
    bar.wipe();

    if (invocation.json) {
        json::Node result = forecasts.empty() ? json::Node::object().add("stage", json::Node())
                                              : forecastJson(forecasts.front(), isSnapshot);
        json::Node others = json::Node::array();
        for (std::size_t i = 1; i < forecasts.size(); ++i)
            others.add({}, forecastJson(forecasts[i], isSnapshot));
        printJson(result.add("other_stages", std::move(others))
                      .add("would_send", checked.messages)
                      .add("sent", std::int64_t(0)));
        return {};
    }
    printLine(fmt::format("Would send {} to {}. Nothing was sent.",
                          counted(checked.messages, "message"), entity));
    if (forecasts.empty() && checked.feed.isKeyed())
        printLine("No dedupe stage in sight reads it, so there are no keys to compare with.");
    else if (forecasts.empty())
        printLine("Each file would go whole, as one message. To see what its records would change, "
                  "give --process and --key.");
    for (const feeds::Forecast &forecast : forecasts)
        printForecast(forecast, isSnapshot);
    return {};
}

} // namespace weir::app
