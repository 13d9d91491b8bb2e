#include "core/engine/dedupe/keys/ledger_access.h"
#include "core/engine/dedupe/keys/ledger_wire.h"
#include "core/project/workspace/workspace.h"
#include "core/support/text.h"

namespace weir::keys {
namespace {

constexpr std::size_t mostFieldsSent = 100;

template<typename Item, typename ToWire>
Result<json::Node> pageFrom(const std::vector<Item> &all, std::int64_t offset, ToWire toWire)
{
    json::Node items = json::Node::array();
    for (std::int64_t i = std::max<std::int64_t>(offset, 0); i < std::ssize(all); ++i)
        items.add({}, json::encode(toWire(all[i])));
    return team::packPage(std::move(items), false);
}

Result<json::Node> answerWithEntries(ledger::Reader &reader, const wire::LedgerQuestion &question)
{
    ledger::Query query{.process = team::unescaped(question.process),
                        .arrival = team::unescaped(question.arrival),
                        .containing = team::unescaped(question.containing),
                        .after = team::unescaped(question.after),
                        .limit = int(std::clamp<std::int64_t>(question.number, 1, 5000))};
    if (question.sinceMs)
        query.since = team::timeFrom(*question.sinceMs);
    if (question.change)
        query.change = ledger::Change(*question.change);
    // Only the reader knows where a shorter page ends.
    for (;;) {
        WEIR_ASSIGN(const ledger::Page page, reader.entries(query));
        WEIR_ASSIGN(
            json::Node answer, pageFrom(page.entries, 0, [](const ledger::Entry &entry) {
                std::string bytes;
                ledger::packEntry(bytes, {entry.time, entry.key, entry.change, entry.fields,
                                          entry.body ? &*entry.body : nullptr});
                return wire::LedgerEntry{team::escaped(entry.arrival), team::escaped(bytes)};
            }));
        if (answer["more"].text != "true")
            return answer.add("next", page.next);
        WEIR_ASSIGN(const json::Node fitting, team::unpackPage(answer));
        query.limit = int(fitting.children.size());
    }
}

} // namespace

wire::LedgerArrival wire::LedgerArrival::of(ledger::Arrival arrival)
{
    arrival.fields.resize(std::min(arrival.fields.size(), mostFieldsSent));
    return {team::escaped(arrival.id),
            toUnixMs(arrival.first),
            toUnixMs(arrival.last),
            team::escaped(arrival.sender),
            team::escaped(arrival.keyFields),
            arrival.isSnapshot,
            {arrival.size, arrival.added, arrival.changed, arrival.unchanged, arrival.deleted,
             arrival.gone, arrival.keys},
            team::escaped(ledger::packFields(arrival.fields)),
            arrival.deletions ? dedupe::nameOf(*arrival.deletions) : "",
            team::escaped(arrival.decidedBy)};
}

ledger::Arrival wire::LedgerArrival::value(const std::string &process) const
{
    const auto count = [this](std::size_t place) {
        return place < counts.size() ? std::clamp<std::int64_t>(counts[place], 0, INT64_MAX >> 24)
                                     : 0;
    };
    const auto label = [](const std::string &text) {
        return shortened(team::unescaped(text), 300);
    };
    ledger::Arrival arrival{.process = process,
                            .id = team::unescaped(id),
                            .first = team::timeFrom(firstMs),
                            .last = team::timeFrom(lastMs),
                            .sender = label(sender),
                            .keyFields = label(keyFields),
                            .isSnapshot = isSnapshot,
                            .size = count(0),
                            .added = count(1),
                            .changed = count(2),
                            .unchanged = count(3),
                            .deleted = count(4),
                            .fields = ledger::unpackFields(team::unescaped(fields)),
                            .gone = count(5),
                            .keys = count(6),
                            .decidedBy = label(decidedBy)};
    arrival.fields.resize(std::min(arrival.fields.size(), mostFieldsSent));
    if (!deletions.empty())
        arrival.deletions = dedupe::snapshotStateNamed(deletions);
    return arrival;
}

Result<json::Node> answerAboutLedger(const workspace::Workspace &workspace, const std::string &verb,
                                     const json::Node &arguments)
{
    WEIR_ASSIGN(const auto question, json::decode<wire::LedgerQuestion>(arguments));
    if (std::ranges::count(workspace.project().dedupeStages, question.stage,
                           &project::DedupeSettings::name)
        == 0)
        return fail(ErrorKind::NotFound, "It has no dedupe stage '{}'.",
                    oneLine(question.stage, 80));
    WEIR_ASSIGN(const std::string path, workspace.statePath(question.stage));
    const std::shared_ptr<ledger::Reader> reader = ledger::readerOfFile(path);
    if (verb == wire::ledgerProcessesVerb) {
        WEIR_ASSIGN(const auto names, reader->processes());
        return pageFrom(names, question.number, team::escaped);
    }
    if (verb == wire::arrivalsVerb) {
        WEIR_ASSIGN(const auto arrivals, reader->arrivals(team::unescaped(question.process)));
        return pageFrom(arrivals, question.number, wire::LedgerArrival::of);
    }
    if (verb == wire::entriesVerb)
        return answerWithEntries(*reader, question);
    return fail(ErrorKind::Refused, "It does not know the request '{}'.", oneLine(verb, 80));
}

} // namespace weir::keys
