#include "core/operations/feeds/key_change.h"

#include "core/engine/dedupe/keys/ledger_access.h"
#include "core/operations/feeds/remembered.h"
#include "core/operations/feeds/stages.h"
#include "core/support/json/pointer.h"
#include "core/support/text.h"
#include "core/support/threads/worker.h"

#include <QStringList>

namespace weir::feeds {
namespace {

std::string plainKeyField(const std::string &field)
{
    return caseFolded(field.starts_with('/') ? field : json::pointerStep(trimmed(field)));
}

/// As a feed's mark has them.
std::vector<std::string> keyFieldsIn(const std::string &text)
{
    std::vector<std::string> fields;
    for (const QString &field : QString::fromStdString(text).split(", "))
        fields.push_back(field.toStdString());
    return fields;
}

std::string knownByAnother(const Feed &feed, const std::vector<std::string> &known,
                           std::string_view source)
{
    return fmt::format("{} has the key '{}' {}, and this feed has '{}'. With another key, every "
                       "record counts as new.",
                       oneLine(feed.process, 100), oneLine(joined(known, ", "), 300), source,
                       keyText(feed));
}

/// For state from before any key was recorded.
Result<std::string> strangenessAt(const dedupe::KeyBrowser &state, const CheckedFeed &checked,
                                  const std::stop_token &stop)
{
    constexpr std::size_t keysTried = 10'000;
    const std::string &process = checked.feed.process;
    WEIR_ASSIGN(const auto known,
                state.search({.process = process, .after = {process, ""}, .limit = 1}));
    if (known.empty())
        return "";

    std::vector<dedupe::Key> keys;
    const Result<> read = readAgain(checked, [&](Message &, const Origin &origin) -> Result<> {
        keys.push_back({process, origin.record->key});
        if (keys.size() == keysTried)
            return fail(ErrorKind::Cancelled, "That is enough.");
        return unlessStopped(stop);
    });
    if (keys.size() < keysTried)
        WEIR_TRY(read);
    WEIR_ASSIGN(const dedupe::KeyRecords shared, state.findAll(keys));
    if (!shared.empty() || keys.empty())
        return "";
    return fmt::format("{} has keys such as '{}', but none of this feed's{}, such as '{}'. If '{}' "
                       "is another key than before, every record counts as new.",
                       oneLine(process, 100), oneLine(known.front().key.id, 60),
                       read ? "" : " first " + grouped(keysTried), oneLine(keys.front().id, 60),
                       keyText(checked.feed));
}

/// Empty if the stages have nothing against the key.
Result<std::string> objectionOfStages(const CheckedFeed &checked,
                                      const workspace::Workspace &workspace,
                                      const std::string &entity, const std::stop_token &stop)
{
    const Feed &feed = checked.feed;
    const team::Crew crew = team::lookAtCrew(workspace, stop).value_or(team::Crew());
    for (const project::DedupeSettings &stage : stagesFedBy(entity, workspace, crew)) {
        const std::vector<ledger::Arrival> arrivals =
            keys::reachLedger(workspace, crew, stage, stop)
                .and_then([&](const auto &reader) { return reader->arrivals(feed.process); })
                .value_or(std::vector<ledger::Arrival>());
        const auto last = std::ranges::find_if(
            arrivals, [](const ledger::Arrival &arrival) { return !arrival.keyFields.empty(); });
        if (last != arrivals.end()) {
            const std::vector<std::string> known = keyFieldsIn(last->keyFields);
            if (!isSameKey(known, keyFieldsIn(keyText(feed))))
                return knownByAnother(feed, known, "in its last feed");
            continue;
        }
        WEIR_ASSIGN(const keys::KeyAccess access, keys::reachKeys(workspace, crew, stage, stop));
        WEIR_ASSIGN(std::string strangeness, strangenessAt(access.browser, checked, stop));
        if (!strangeness.empty())
            return strangeness;
    }
    return "";
}

} // namespace

bool isSameKey(const std::vector<std::string> &a, const std::vector<std::string> &b)
{
    return std::ranges::equal(a, b, {}, plainKeyField, plainKeyField);
}

std::optional<std::string> keyChangeOf(const CheckedFeed &checked,
                                       const workspace::Workspace &workspace,
                                       const std::string &entity, const std::stop_token &stop)
{
    constexpr std::chrono::seconds patience(4);
    const Feed &feed = checked.feed;
    if (!feed.isKeyed() || checked.messages == 0)
        return std::nullopt;
    for (const project::FeedSettings &declared : workspace.project().feeds) {
        if (declared.process == feed.process
            && !isSameKey(declared.records.keyFields, feed.records.keyFields))
            return knownByAnother(feed, declared.records.keyFields, "in the project file");
    }
    // So the daily send asks nothing of the bus.
    for (const RememberedFeed &last :
         rememberedFeeds(workspace).value_or(std::vector<RememberedFeed>())) {
        if (last.process != feed.process)
            continue;
        if (isSameKey(last.records.keyFields, feed.records.keyFields))
            return std::nullopt;
        return knownByAnother(feed, last.records.keyFields, "in the last feed sent from here");
    }

    std::string objection;
    {
        Worker asker("key check", [&](const std::stop_token &giveUp) {
            objection = objectionOfStages(checked, workspace, entity, giveUp).value_or("");
        });
        const std::stop_callback onStop(stop, [&asker] { asker.requestStop(); });
        asker.waitFor(patience);
    }
    return objection.empty() ? std::nullopt : std::optional(objection);
}

} // namespace weir::feeds
