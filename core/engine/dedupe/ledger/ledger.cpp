#include "core/engine/dedupe/ledger/ledger.h"

#include "core/support/text.h"

#include <QStringList>
#include <algorithm>
#include <array>
#include <map>

namespace weir::ledger {
namespace {

/// Of two engines' words on a snapshot, the further is the newer.
int progressOf(const std::optional<dedupe::Snapshot::State> &state)
{
    using enum dedupe::Snapshot::State;
    constexpr std::array rising{Arriving, Held, Deleting, Overtaken, Doubted, Refused, Done};
    return state ? int(std::ranges::find(rising, *state) - rising.begin()) : -1;
}

} // namespace

const char *nameOf(Change change)
{
    constexpr std::array names{"new", "changed", "deleted", "held"};
    return names.at(std::size_t(change));
}

bool Arrival::reaches(Timestamp time) const
{
    using std::chrono::days;
    return time >= first - quietGap && time <= last + quietGap
           && std::chrono::floor<days>(time) == std::chrono::floor<days>(first);
}

void Arrival::absorb(const Arrival &part)
{
    first = std::min(first, part.first);
    last = std::max(last, part.last);
    if (sender.empty())
        sender = part.sender;
    if (keyFields.empty())
        keyFields = part.keyFields;
    isSnapshot = isSnapshot || part.isSnapshot;
    size = std::max(size, part.size);
    added += part.added;
    changed += part.changed;
    unchanged += part.unchanged;
    deleted += part.deleted;
    countFields(part.fields);
    if (progressOf(part.deletions) > progressOf(deletions)) {
        deletions = part.deletions;
        gone = part.gone;
        keys = part.keys;
        decidedBy = part.decidedBy;
    }
}

void Arrival::countFields(const std::vector<FieldCount> &more)
{
    constexpr std::size_t mostFields = 500;
    if (more.empty())
        return;
    std::map<std::string, std::int64_t> sums;
    for (const FieldCount &field : fields)
        sums[field.pointer] += field.records;
    for (const FieldCount &field : more)
        sums[field.pointer] += field.records;
    fields.clear();
    for (const auto &[pointer, records] : sums)
        fields.push_back({pointer, records});
    std::ranges::stable_sort(fields, std::greater(), &FieldCount::records);
    fields.resize(std::min(fields.size(), mostFields));
}

std::vector<std::string> Arrival::restlessFields() const
{
    const auto isKey = [this](const std::string &pointer) {
        const QStringList names = QString::fromStdString(keyFields).split(", ");
        const QString field = QString::fromStdString(pointer);
        return names.contains(field, Qt::CaseInsensitive)
               || names.contains(field.mid(1), Qt::CaseInsensitive);
    };
    std::vector<std::string> pointers;
    for (const FieldCount &field : fields) {
        if (field.records > 1 && !field.pointer.empty() && !isKey(field.pointer)
            && 10 * field.records >= 9 * (changed + unchanged))
            pointers.push_back(field.pointer);
    }
    return pointers;
}

std::int64_t countFor(const Query &query, std::span<const Arrival> arrivals)
{
    std::int64_t count = 0;
    for (const Arrival &each : arrivals) {
        const std::array counts{each.added, each.changed, each.deleted,
                                each.holdsDeletions() ? each.gone : 0};
        if ((query.arrival.empty() || query.arrival == each.id)
            && query.since.value_or(each.last) <= each.last)
            count += query.change ? counts.at(std::size_t(*query.change))
                                  : each.added + each.changed + each.deleted;
    }
    return count;
}

std::string remarkOnBodies(const Query &query, std::span<const Arrival> arrivals)
{
    const Change change = query.change.value_or(Change::New);
    const Query ofKind{.arrival = query.arrival, .since = query.since, .change = change};
    const auto exceeds = [&ofKind](const Arrival &each) {
        return countFor(ofKind, {&each, 1}) > mostBodies;
    };
    if (change == Change::Changed || change == Change::Deleted
        || std::ranges::none_of(arrivals, exceeds))
        return {};
    return fmt::format("Only a feed's first {} {} keys have their bodies in the ledger. The rest "
                       "are listed and found by key alone.",
                       grouped(mostBodies), nameOf(change));
}

Result<> forEachEntry(Reader &reader, Query query,
                      const std::function<Result<>(const Entry &)> &visit,
                      const std::stop_token &stop)
{
    do {
        WEIR_TRY(unlessStopped(stop));
        WEIR_ASSIGN(Page page, reader.entries(query));
        for (const Entry &entry : page.entries)
            WEIR_TRY(visit(entry));
        query.after = std::move(page.next);
    } while (!query.after.empty());
    return {};
}

} // namespace weir::ledger
