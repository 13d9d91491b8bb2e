#include "core/engine/dedupe/azure_table/key_row.h"

#include "core/bus/dialect/partition.h"
#include "core/engine/dedupe/azure_table/table_state.h"
#include "core/support/text.h"

#include <QDateTime>

namespace weir::tablestate {
namespace {

using tables::Entity;

constexpr std::size_t longestPart = 120;
constexpr std::size_t propertyBytes = 64 << 10;
constexpr std::string_view hashMark = "~~";

// A row key may hold none of / \ # ? and no control character, and tools trip over % and '. So
// every byte but letters, digits and "-_" becomes "~" and its number. A dot parts process from key.
std::string escaped(const std::string &part)
{
    std::string text =
        QByteArray::fromStdString(part).toPercentEncoding({}, ".", '~').toStdString();
    if (text.size() <= longestPart)
        return text;
    return std::string(hashMark) + toHex(Digest::of(part).view());
}

std::string unescaped(const std::string &part)
{
    return QByteArray::fromPercentEncoding(QByteArray::fromStdString(part), '~').toStdString();
}

void addInteger(Entity &entity, const std::string &name, std::int64_t value)
{
    entity.add(name + "@odata.type", "Edm.Int64").add(name, std::to_string(value));
}

std::int64_t integerOf(const Entity &entity, const char *name)
{
    return QByteArray::fromStdString(entity[name].text).toLongLong();
}

/// As NAME0, NAME1 and so on.
void addPieces(Entity &entity, const char *name, std::string_view bytes)
{
    for (std::size_t piece = 0; piece == 0 || piece * propertyBytes < bytes.size(); ++piece) {
        const std::string column = fmt::format("{}{}", name, piece);
        entity.add(column + "@odata.type", "Edm.Binary")
            .add(column, toBase64(bytes.substr(piece * propertyBytes, propertyBytes)));
    }
}

std::optional<std::string> piecesOf(const Entity &entity, const char *name)
{
    std::optional<std::string> bytes;
    for (int piece = 0;; ++piece) {
        const Entity &column = entity[fmt::format("{}{}", name, piece)];
        if (column.kind != Entity::Kind::String)
            return bytes;
        bytes = std::move(bytes).value_or("") + fromBase64(column.text).value_or("");
    }
}

} // namespace

// Only a namespace has one name. Engines that know another broker by different names must not each
// get keys of their own, so all such names lead to one place, where the settings show the clash.
Scope::Scope(const Location &location)
{
    const std::string source =
        caseFolded(location.input) + '@' + (location.hasPositions ? location.bus : "");
    m_prefix =
        escaped(caseFolded(location.stage)) + '.' + toHex(Digest::of(source).view()).substr(0, 16);
}

tables::Address Scope::addressOf(const dedupe::Key &key) const
{
    return {fmt::format("{}.{:02}", m_prefix, dialect::bucketNumber(key.process, key.id, 64)),
            escaped(key.process) + '.' + escaped(key.id)};
}

tables::Address Scope::snapshotAddress(const std::string &process) const
{
    return {m_prefix, "snapshot." + escaped(process)};
}

std::string Scope::filterForSnapshots() const
{
    return fmt::format("PartitionKey eq '{}' and RowKey ge 'snapshot.' and RowKey lt 'snapshot/'",
                       m_prefix);
}

std::string Scope::filterFor(const std::string &process) const
{
    std::string filter = fmt::format(
        "PartitionKey ge '{0}.00' and PartitionKey le '{0}.63' and Digest ne ''", m_prefix);
    if (!process.empty()) // "/" follows "." in the order of keys.
        filter += fmt::format(" and RowKey ge '{0}.' and RowKey lt '{0}/'", escaped(process));
    return filter;
}

KeyRow KeyRow::of(const Entity &entity)
{
    KeyRow row{{{integerOf(entity, "Enqueued"), integerOf(entity, "Sequence")},
                Digest::fromBytes(QByteArray::fromHex(entity["Digest"].text.c_str()).toStdString()),
                entity["Confirmed"].text == "true",
                entity["HasBody"].text == "true" ? 1 : 0,
                std::uint32_t(integerOf(entity, "Snapshot")),
                entity["First"].text == "true"},
               unescaped(entity["Session"].text)};
    if (std::optional<std::string> body = piecesOf(entity, "Body"))
        row.content = {fromUnixMs(integerOf(entity, "Changed")), std::move(*body),
                       piecesOf(entity, "Previous")};
    row.envelope = piecesOf(entity, "Envelope");
    row.etag = entity["odata.etag"].text;
    row.written = entity["Timestamp"].text;
    return row;
}

dedupe::Key KeyRow::keyOf(const Entity &entity)
{
    const std::string whole = piecesOf(entity, "LongKey").value_or("");
    if (const std::size_t colon = whole.find(':'); colon != std::string::npos) {
        const std::string both = whole.substr(colon + 1);
        const std::size_t length = QByteArray::fromStdString(whole.substr(0, colon)).toUInt();
        return {both.substr(0, length), both.substr(std::min(length, both.size()))};
    }
    const std::string &rowKey = entity["RowKey"].text;
    const std::size_t dot = rowKey.find('.');
    return {unescaped(rowKey.substr(0, dot)), unescaped(rowKey.substr(dot + 1))};
}

Milliseconds KeyRow::age() const
{
    const auto time = QDateTime::fromString(QString::fromStdString(written), Qt::ISODate);
    return Milliseconds(time.msecsTo(QDateTime::currentDateTimeUtc()));
}

void KeyRow::keep(std::optional<dedupe::KeptContent> bodies)
{
    if (bodies && bodies->previous && bodies->previous->size() > largestBody)
        bodies->previous.reset();
    content = bodies && bodies->body.size() <= largestBody ? std::move(bodies) : std::nullopt;
    state.bodyRow = content ? 1 : 0;
}

std::string KeyRow::toJson(const dedupe::Key &key, const tables::Address &address) const
{
    Entity entity = Entity::object();
    entity.add("PartitionKey", address.partition)
        .add("RowKey", address.row)
        .add("Digest", state.isForgotten() ? "" : toHex(state.content.view()))
        .add("Confirmed", Entity::boolean(state.confirmed))
        .add("HasBody", Entity::boolean(state.bodyRow != 0))
        .add("First", Entity::boolean(state.isFirst))
        .add("Snapshot", std::int64_t(state.snapshotTag))
        .add("Session",
             QByteArray::fromStdString(session).toPercentEncoding({}, {}, '~').toStdString());
    addInteger(entity, "Enqueued", state.position.enqueuedMs);
    addInteger(entity, "Sequence", state.position.sequence);
    if (address.row.find(hashMark) != std::string::npos)
        addPieces(entity, "LongKey",
                  fmt::format("{}:{}{}", key.process.size(), key.process, key.id)
                      .substr(0, propertyBytes));
    if (envelope && envelope->size() <= propertyBytes)
        addPieces(entity, "Envelope", *envelope);
    if (content) {
        addInteger(entity, "Changed", toUnixMs(content->changed));
        addPieces(entity, "Body", content->body);
        if (content->previous)
            addPieces(entity, "Previous", *content->previous);
    }
    return json::compact(entity);
}

} // namespace weir::tablestate
