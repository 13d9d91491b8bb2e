#include "core/engine/dedupe/snapshot.h"

#include <QByteArray>

#include <algorithm>
#include <array>

namespace weir::dedupe {
namespace {

constexpr std::array snapshotStateNames{"arriving", "held",    "deleting", "done",
                                        "refused",  "doubted", "overtaken"};

} // namespace

const char *nameOf(Snapshot::State state)
{
    return snapshotStateNames.at(std::size_t(state));
}

Snapshot::State snapshotStateNamed(std::string_view name)
{
    const auto *found = std::ranges::find(snapshotStateNames, name);
    return found == snapshotStateNames.end() ? Snapshot::State::Doubted
                                             : Snapshot::State(found - snapshotStateNames.begin());
}

json::Node Snapshot::toJson() const
{
    // A sender's text may be any bytes.
    const auto encoded = [](const std::string &text) {
        return QByteArray::fromStdString(text).toPercentEncoding().toStdString();
    };
    json::Node tags = json::Node::array();
    for (const std::uint32_t tag : earlier)
        tags.add({}, std::int64_t(tag));
    return json::Node::object()
        .add("process", encoded(process))
        .add("id", encoded(id))
        .add("state", nameOf(state))
        .add("enqueued", start.enqueuedMs)
        .add("sequence", start.sequence)
        .add("size", size)
        .add("judged", judged)
        .add("added", added)
        .add("gone", gone)
        .add("keys", keys)
        .add("baseline", baseline)
        .add("decided_by", encoded(decidedBy))
        .add("earlier", std::move(tags));
}

Snapshot Snapshot::fromJson(const json::Node &object)
{
    const auto bytes = [&object](const char *name) {
        return QByteArray::fromStdString(object[name].text);
    };
    const auto text = [&](const char *name) {
        return QByteArray::fromPercentEncoding(bytes(name)).toStdString();
    };
    Snapshot snapshot{.process = text("process"),
                      .id = text("id"),
                      .state = snapshotStateNamed(object["state"].text),
                      .start = {bytes("enqueued").toLongLong(), bytes("sequence").toLongLong()},
                      .size = bytes("size").toLongLong(),
                      .judged = bytes("judged").toLongLong(),
                      .added = bytes("added").toLongLong(),
                      .gone = bytes("gone").toLongLong(),
                      .keys = bytes("keys").toLongLong(),
                      .baseline = bytes("baseline").toLongLong(),
                      .decidedBy = text("decided_by")};
    for (const json::Node &tag : object["earlier"].children)
        snapshot.earlier.push_back(QByteArray::fromStdString(tag.text).toUInt());
    return snapshot;
}

} // namespace weir::dedupe
