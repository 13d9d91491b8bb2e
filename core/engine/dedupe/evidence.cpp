#include "core/engine/dedupe/evidence.h"

#include <QByteArray>
#include <algorithm>

namespace weir::dedupe {

void Evidence::cover(const dialect::Position &position)
{
    if (position.enqueuedMs == 0)
        return;
    accountedFor.add({SequenceSet::partitionOf(position.sequence).first, position.sequence});
    latestEnqueuedMs = std::max(latestEnqueuedMs, position.enqueuedMs);
}

void Evidence::merge(const Evidence &other)
{
    if (other.renumberedMs < renumberedMs)
        return;
    if (std::exchange(renumberedMs, other.renumberedMs) < other.renumberedMs)
        accountedFor = {};
    accountedFor.add(other.accountedFor);
    latestEnqueuedMs = std::max(latestEnqueuedMs, other.latestEnqueuedMs);
}

bool Evidence::includes(const Evidence &other) const
{
    if (renumberedMs != other.renumberedMs)
        return renumberedMs > other.renumberedMs;
    SequenceSet both = accountedFor;
    both.add(other.accountedFor);
    return both == accountedFor
           && (other.batons.empty() || std::ranges::count(batons, other.batons.back()) > 0);
}

json::Node Evidence::toJson() const
{
    json::Node tokens = json::Node::array();
    for (const std::string &token : batons)
        tokens.add({}, token);
    return json::Node::object()
        .add("accounted_for", accountedFor.encode())
        .add("latest_enqueued", latestEnqueuedMs)
        .add("renumbered", renumberedMs)
        .add("batons", std::move(tokens));
}

Evidence Evidence::fromJson(const json::Node &object)
{
    const auto integer = [&object](const char *name) {
        return QByteArray::fromStdString(object[name].text).toLongLong();
    };
    Evidence evidence{SequenceSet::decode(object["accounted_for"].text), integer("latest_enqueued"),
                      integer("renumbered")};
    for (const json::Node &token : object["batons"].children)
        evidence.batons.push_back(token.text);
    return evidence;
}

} // namespace weir::dedupe
