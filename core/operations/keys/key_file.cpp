#include "core/operations/keys/key_file.h"

#include "core/operations/archive/message_json.h"
#include "core/support/files/json_records.h"
#include "core/support/text.h"

#include <QDateTime>

namespace weir::keys {
namespace {

using json::Node;

constexpr const char *versionKey = "weir_keys";
constexpr std::size_t longestLine = 512 << 20; // Two bodies of a Premium namespace's largest.

/// Reads members, and remembers the first one that is not as it should be.
class Members
{
public:
    explicit Members(const Node &object) : m_object(object) {}

    const std::string &firstBad() const { return m_firstBad; }

    std::optional<std::string> bytesIfAny(const std::string &name)
    {
        if (m_object.find(name))
            return text(name);
        if (!m_object.find(name + "_base64"))
            return std::nullopt;
        const std::optional<std::string> decoded = fromBase64(text(name + "_base64"));
        expect(decoded.has_value(), name + "_base64");
        return decoded;
    }

    std::string keyPart(const std::string &name)
    {
        std::string part = bytesIfAny(name).value_or("");
        expect(!part.empty(), name);
        return part;
    }

    std::string text(const std::string &name) { return of(name, Node::Kind::String); }
    bool flag(const std::string &name) { return of(name, Node::Kind::Boolean) == "true"; }

    std::int64_t integer(const std::string &name)
    {
        bool isWhole = false;
        const auto value =
            QByteArray::fromStdString(of(name, Node::Kind::Number)).toLongLong(&isWhole);
        expect(isWhole && value >= 0, name);
        return value;
    }

    Timestamp time(const std::string &name)
    {
        const auto value = QDateTime::fromString(QString::fromStdString(text(name)), Qt::ISODate);
        expect(value.isValid() && value.timeSpec() != Qt::LocalTime, name);
        return fromUnixMs(value.isValid() ? value.toMSecsSinceEpoch() : 0);
    }

    Digest digest(const std::string &name)
    {
        const std::string hex = text(name);
        const std::string bytes = QByteArray::fromHex(hex.c_str()).toStdString();
        const Digest value = Digest::fromBytes(bytes);
        expect(toHex(value.view()) == hex && value != Digest(), name);
        return value;
    }

private:
    const std::string &of(const std::string &name, Node::Kind kind)
    {
        expect(m_object[name].kind == kind, name);
        return m_object[name].text;
    }

    void expect(bool holds, const std::string &name)
    {
        if (!holds && m_firstBad.empty())
            m_firstBad = name;
    }

    const Node &m_object;
    std::string m_firstBad;
};

dedupe::StoredKey keyIn(Members &members)
{
    dedupe::StoredKey key{{.key = {members.keyPart("process"), members.keyPart("key")},
                           .lastSeen = members.time("last_seen"),
                           .sequence = members.integer("sequence"),
                           .confirmed = members.flag("confirmed"),
                           .content = members.digest("digest")}};
    if (std::optional<std::string> body = members.bytesIfAny("body"))
        key.content = {members.time("changed"), std::move(*body),
                       members.bytesIfAny("previous_body")};
    return key;
}

} // namespace

std::string lineOf(const KeyFileHeader &header)
{
    Node object = Node::object();
    object.add(versionKey, 1)
        .add("bus", header.bus)
        .add("stage", header.stage)
        .add("comparison", header.comparison)
        .add("seed", header.seed ? Node::integer(std::int64_t(*header.seed)) : Node())
        .add("store", header.store)
        .add("exported", isoText(header.exported));
    if (header.evidence)
        object.add("evidence", header.evidence->toJson());
    return archive::jsonLine(object) + '\n';
}

std::string lineOf(const dedupe::StoredKey &key)
{
    const auto &[record, content] = key;
    Node object = Node::object();
    archive::addBytes(object, "process", record.key.process);
    archive::addBytes(object, "key", record.key.id);
    object.add("last_seen", isoText(record.lastSeen))
        .add("sequence", record.sequence)
        .add("confirmed", Node::boolean(record.confirmed))
        .add("digest", toHex(record.content.view()));
    if (content) {
        archive::addBytes(object.add("changed", isoText(content->changed)), "body", content->body);
        if (content->previous)
            archive::addBytes(object, "previous_body", *content->previous);
    }
    return json::compact(object) + '\n';
}

std::string lastLine(std::int64_t keys)
{
    return json::compact(Node::object().add("end", Node::boolean(true)).add("keys", keys)) + '\n';
}

Result<KeyFileHeader> readKeyFile(const std::string &path, const dedupe::KeyVisitor &visit)
{
    std::optional<KeyFileHeader> header;
    std::int64_t keys = 0;
    std::optional<std::int64_t> keysWritten;
    const auto notOurs = [&path] {
        return fail(ErrorKind::BadInput, "{} was not written by weirctl keys export.", path);
    };
    const auto readLine = [&](std::int64_t line, std::string_view, const Node &object) -> Result<> {
        Members members(object);
        std::optional<dedupe::StoredKey> key;
        if (keysWritten)
            return files::errorAt(
                path, line, "this follows the export's last line. Import each export by itself.");
        if (header && object.find("end")) {
            keysWritten = members.integer("keys");
        } else if (header) {
            key = keyIn(members);
            ++keys;
        } else if (!object.find(versionKey)) {
            return notOurs();
        } else if (members.integer(versionKey) > 1) {
            return files::errorAt(path, line, "a newer Weir wrote this; upgrade Weir to use it.");
        } else {
            header = {members.text("bus"), members.text("stage"), members.text("comparison"),
                      std::nullopt,        members.text("store"), members.time("exported")};
            if (object["seed"].kind != Node::Kind::Null)
                header->seed = members.integer("seed");
            if (const Node *evidence = object.find("evidence"))
                header->evidence = dedupe::Evidence::fromJson(*evidence);
        }
        if (!members.firstBad().empty())
            return files::errorAt(path, line,
                                  fmt::format("'{}' is missing or not valid.", members.firstBad()));
        return key ? visit(*key) : Result<>();
    };
    WEIR_ASSIGN(const auto reader, files::TextReader::open(path));
    // Another kind of file is refused before its first line has been read, however long that is.
    WEIR_ASSIGN(const std::string_view start, reader->lookAhead(4096));
    if (start.find(versionKey) == std::string_view::npos)
        return notOurs();
    WEIR_TRY(files::readJsonObjects(*reader, longestLine, readLine));
    if (!header)
        return notOurs();
    if (!keysWritten)
        return fail(ErrorKind::BadInput, "{} is cut short: it lacks its last line.", path);
    if (keys != *keysWritten)
        return fail(ErrorKind::BadInput, "{} has {}, but its last line says {}.", path,
                    counted(keys, "key"), grouped(*keysWritten));
    return *header;
}

} // namespace weir::keys
