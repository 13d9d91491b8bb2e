#include "core/operations/feeds/key_change.h"

#include "core/engine/dedupe/keys/ledger_access.h"
#include "core/operations/feeds/remembered.h"
#include "core/operations/feeds/stages.h"
#include "core/support/files/key_field.h"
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

std::string objectionFromHere(const Feed &feed, const RememberedFeed *last)
{
    if (!last || isSameKey(last->records.keyFields, feed.records.keyFields))
        return "";
    return knownByAnother(feed, last->records.keyFields, "in the last feed sent from here");
}

constexpr std::size_t recordsTried = 200;

/// The field that the kept bodies have their keys in, which is empty if it is the feed's key.
/// Nothing if they do not tell.
Result<std::optional<std::string>> keyFieldOfBodies(const dedupe::KeyBrowser &state,
                                                    const std::vector<dedupe::KeyRecord> &known,
                                                    const Feed &feed)
{
    constexpr std::size_t bodiesTried = 7; // Each may be a question to another engine.
    const std::size_t tried = std::min(bodiesTried, known.size());
    std::map<std::string, std::size_t> votes;
    for (std::size_t i = 0; i < tried; ++i) {
        const dedupe::KeyRecord &record = known[i * known.size() / tried];
        WEIR_ASSIGN(const auto kept, state.contentOf(record));
        const json::Node body = json::parse(kept ? kept->body : "").value_or(json::Node());
        const Result<std::string> own = files::keyOf(body, feed.records.keyFields);
        if (!own) // The column may have been renamed.
            continue;
        const std::string_view id = trimmed(record.key.id);
        if (*own == id) {
            ++votes[""];
            continue;
        }
        for (const std::string &field : files::fieldNamesOf(body)) {
            if (files::keyOf(body, {field}).value_or("") == id)
                ++votes[field];
        }
    }
    for (const auto &[field, count] : votes) {
        if (2 * count > tried)
            return std::optional(field);
    }
    return std::optional<std::string>();
}

/// Another field of the feed that holds the known keys, far more than its own key does; or empty.
Result<std::string> fieldWithKnownKeys(const dedupe::KeyBrowser &state, std::size_t known,
                                       const CheckedFeed &checked, const std::stop_token &stop)
{
    constexpr std::size_t fieldsTried = 50;
    std::vector<std::string> fields;
    std::map<std::string, std::set<std::string>> values; // The feed's keys have no field's name.
    std::size_t records = 0;
    const Result<> read = readAgain(checked, [&](const Origin &origin) -> Result<> {
        WEIR_ASSIGN(const json::Node body, json::parse(origin.record->body));
        if (records == 0) {
            fields = files::fieldNamesOf(body);
            fields.resize(std::min(fields.size(), fieldsTried));
        }
        values[""].insert(origin.record->key);
        for (const std::string &field : fields) {
            if (const auto id = files::keyOf(body, {field}); id && id->size() < 200)
                values[field].insert(*id);
        }
        if (++records == recordsTried)
            return fail(ErrorKind::Cancelled, "That is enough.");
        return unlessStopped(stop);
    });
    if (records < recordsTried)
        WEIR_TRY(read);
    std::vector<dedupe::Key> keys;
    for (const auto &[field, ids] : values) {
        for (const std::string &id : ids)
            keys.push_back({checked.feed.process, id});
    }
    WEIR_ASSIGN(const dedupe::KeyRecords found, state.findAll(keys));
    const auto knownIn = [&](const std::string &field) {
        return std::size_t(std::ranges::count_if(values[field], [&](const std::string &id) {
            return found.contains(dedupe::Key{checked.feed.process, id});
        }));
    };
    // A few quantities are easily among a thousand ids, so it takes a share of both sides.
    for (const std::string &field : fields) {
        const std::size_t hits = knownIn(field);
        if (5 * hits >= 4 * records && 2 * hits >= known && hits > 2 * knownIn(""))
            return field;
    }
    return "";
}

/// For state from before any key was recorded. New keys alone are no sign: some feeds have no
/// others.
Result<std::string> strangenessAt(const dedupe::KeyBrowser &state, const CheckedFeed &checked,
                                  const std::stop_token &stop)
{
    const Feed &feed = checked.feed;
    WEIR_ASSIGN(const auto known, state.search({.process = feed.process,
                                                .after = {feed.process, ""},
                                                .limit = int(recordsTried)}));
    if (known.empty())
        return "";
    WEIR_ASSIGN(const auto kept, keyFieldOfBodies(state, known, feed));
    if (kept)
        return kept->empty() ? "" : knownByAnother(feed, {*kept}, "in its stored records");
    WEIR_ASSIGN(const std::string field, fieldWithKnownKeys(state, known.size(), checked, stop));
    return field.empty() ? "" : knownByAnother(feed, {field}, "to judge by its stored keys");
}

/// Empty if the stages have nothing against the key. `last` stands unless they know of a later
/// feed.
Result<std::string> objectionOfStages(const CheckedFeed &checked, const RememberedFeed *last,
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
        const auto latest = std::ranges::find_if(
            arrivals, [](const ledger::Arrival &arrival) { return !arrival.keyFields.empty(); });
        if (latest != arrivals.end() && (!last || latest->first > fromUnixMs(last->sentMs))) {
            const std::vector<std::string> known = keyFieldsIn(latest->keyFields);
            if (!isSameKey(known, keyFieldsIn(keyText(feed))))
                return knownByAnother(feed, known, "in its last feed");
            last = nullptr;
        } else if (!last) {
            WEIR_ASSIGN(const keys::KeyAccess access,
                        keys::reachKeys(workspace, crew, stage, stop));
            WEIR_ASSIGN(std::string strangeness, strangenessAt(access.browser, checked, stop));
            if (!strangeness.empty())
                return strangeness;
        }
    }
    return objectionFromHere(feed, last);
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
    const auto remembered = rememberedFeeds(workspace).value_or(std::vector<RememberedFeed>());
    const auto found = std::ranges::find(remembered, feed.process, &RememberedFeed::process);
    const RememberedFeed *last = found == remembered.end() ? nullptr : &*found;

    std::string objection = objectionFromHere(feed, last);
    {
        Worker asker("key check", [&](const std::stop_token &giveUp) {
            objection =
                objectionOfStages(checked, last, workspace, entity, giveUp).value_or(objection);
        });
        const std::stop_callback onStop(stop, [&asker] { asker.requestStop(); });
        asker.waitFor(patience);
    }
    return objection.empty() ? std::nullopt : std::optional(objection);
}

} // namespace weir::feeds
