#include "tests/fuzz/targets.h"

#include "core/bus/endpoint.h"
#include "core/bus/servicebus/connection_string.h"
#include "core/bus/servicebus/sas_token.h"
#include "core/engine/dedupe/azure_table/account.h"
#include "core/engine/dedupe/comparison.h"
#include "core/engine/dedupe/output.h"
#include "core/message/bodies/content.h"
#include "core/message/bodies/gzip.h"
#include "core/message/bodies/layout.h"
#include "core/message/bodies/legacy.h"
#include "core/message/filter/filter.h"
#include "core/message/typed_text.h"
#include "core/operations/archive/message_file.h"
#include "core/operations/archive/message_json.h"
#include "core/operations/keys/key_file.h"
#include "core/support/files/records.h"

#include <QTemporaryFile>

namespace weir::fuzz {
namespace {

void require(bool holds, const char *property)
{
    if (!holds)
        qFatal("This does not hold: %s", property);
}

Message sampleMessage()
{
    Message message = Message::withBody(R"({"a":[1,2.5,"x"],"b":null})");
    message.setField(Message::Field::MessageId, Value::text("id"));
    message.setAnnotation("x-opt-sequence-number", Value::int64(7));
    message.setAnnotation("x-opt-enqueued-time", Value::time(fromUnixMs(1'700'000'000'000)));
    message.setProperty("ProcessName", Value::text("P"));
    message.setProperty("PrimaryKey", Value::int32(5));
    message.setProperty("s", Value::text("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa水"));
    message.setProperty("n", Value::int64(INT64_MIN));
    message.setProperty("r", Value::real(1.5));
    message.setProperty("f", Value::boolean(true));
    return message;
}

void filters(std::string_view text)
{
    static const Message message = sampleMessage();
    if (const auto parsed = filter::Filter::parse(text)) {
        std::ignore = parsed->selects(message);
        std::ignore = parsed->asEqualities();
    }
    if (const auto action = filter::Action::parse(text)) {
        Message changed = message;
        std::ignore = action->applyTo(changed);
        require(Message::parse(changed.encode()).has_value(), "an action leaves a valid message");
    }
}

void messageSections(std::string_view bytes)
{
    const Result<Message> message = Message::parse(bytes);
    if (!message)
        return;
    archive::exportLine(*message);
    bodies::Content::of(*message);
    std::ignore = dedupe::keyOf(*message);
    for (const Property &property : message->properties())
        std::ignore = TypedText::of(property.value).toValue();
    const auto output = Message::parse(dedupe::outputFor(*message, "s", {}).encode());
    require(output && output->body().bytes == message->body().bytes, "forwarding keeps the body");
}

void connectionStrings(std::string_view text)
{
    if (const auto endpoint = bus::Endpoint::parse(text)) {
        endpoint->identity();
        servicebus::webUrlOf(*endpoint);
        std::ignore = bus::Endpoint::parse(endpoint->connectionString());
    }
    if (const auto account = tables::Account::parse(text))
        account->request("table");
    const bus::Endpoint own{.host = "h", .keyName = "k", .key = "secret"};
    std::ignore = servicebus::verifySasToken(text, own, {});
    std::ignore = servicebus::verifyJwt(text, own, {});
}

void packedBodies(std::string_view bytes)
{
    static const dedupe::Comparison comparison(
        {.compare = project::DedupeSettings::Compare::Json, .ignore = {"/a/1", "/b"}});
    Message message = Message::withBody(bytes);
    message.setField(Message::Field::ContentEncoding, Value::symbol("gzip"));
    const bodies::Content content = bodies::Content::of(message);
    content.pack(content.bytes);
    bodies::laidOut(content.bytes, bodies::bestViewOf(content.bytes), 1 << 16);
    comparison.digestOf(message.body(), 1);
    require(bodies::unwrapLegacy(bodies::wrapLegacy(bytes, bodies::LegacyKind::Bytes),
                                 bodies::LegacyKind::Bytes)
                == bytes,
            "wrapped bytes come out as they went in");
}

void imports(std::string_view bytes)
{
    QTemporaryFile file;
    require(file.open() && file.write(bytes.data(), qint64(bytes.size())) >= 0 && file.flush(),
            "a temporary file can be written");
    const std::string path = file.fileName().toStdString();
    std::ignore = archive::readMessageFile(path, [](Message &message, std::int64_t) {
        require(Message::parse(message.encode()).has_value(), "an imported message is valid");
        return Result<>();
    });
    std::ignore = keys::readKeyFile(path, [](const dedupe::StoredKey &key) {
        keys::lineOf(key);
        return Result<>();
    });
    std::ignore = files::readRecords(path, {{"id"}}, [](const files::Record &record) {
        require(json::parse(record.body).has_value(), "a record's body is JSON");
        return Result<>();
    });
}

std::vector<std::string> importSeeds()
{
    const dedupe::StoredKey key{{.key = {"P", "\xFF"}, .content = Digest::of("b")},
                                {{{}, "b", "a"}}};
    const std::string typedProperties =
        R"([{"body":"x","messageId":"1","timeToLive":"1.02:03:04.5","properties":[)"
        R"({"key":"n","type":"Double","value":"1,5"},{"key":"d","type":"Decimal","value":"1.90"},)"
        R"({"key":"t","type":"DateTime","value":"13/01/2024 10:00:00"}]}])";
    return {archive::exportLine(sampleMessage()),
            typedProperties,
            keys::lineOf(keys::KeyFileHeader{"bus", "stage", "[]", 1, "SQLite"}) + keys::lineOf(key)
                + keys::lastLine(1),
            "Title\n\nid;name\r\n1;\"a \"\"b\"\"\"\r\n",
            std::string("\xFF\xFEi\0d\0\n\0001\0", 10),
            R"([{"id":1,"a":{"b":[1e5]}},{"ID":"2"}])"};
}

} // namespace

const std::map<std::string, Target> &targets()
{
    using bodies::LegacyKind;
    constexpr auto serviceBus =
        "Endpoint=sb://h:1/;SharedAccessKeyName=k;SharedAccessKey=a;EntityPath=q;"
        "UseDevelopmentEmulator=true;TransportType=AmqpWebSockets";
    static const std::map<std::string, Target> all = {
        {"filters",
         {filters,
          {"s LIKE '%a_!%' ESCAPE '!' AND NOT (n - 1 < r * 2 OR f = TRUE)",
           "user.[s] IN ('a', 'b') OR sys.MessageId IS NOT NULL OR EXISTS(\"n\")",
           "-n / -1 % 3 <> 1e3", "SET x = n + 1; REMOVE s"}}},
        {"sections", {messageSections, {sampleMessage().encode()}}},
        {"connections",
         {connectionStrings,
          {serviceBus, "amqps://me:p%40@[::1]:5/v?dialect=plain",
           "AccountName=acme;AccountKey=YQ==",
           "TableEndpoint=http://h/a;SharedAccessSignature=sig=a",
           "SharedAccessSignature sr=a&sig=b%3D&se=9999999999&skn=k", "e30.eyJleHAiOjF9.YQ"}}},
        {"bodies",
         {packedBodies,
          {wrapLegacy(R"({"a":[1,2]})", LegacyKind::String),
           wrapLegacy(std::string(300, 'x'), LegacyKind::Bytes),
           bodies::gzip("<a b='c'><!-- d --><![CDATA[e]]></a>"), R"({"a":[1,{"\u00e9":-0.1}]})",
           std::string("\xFF\xFE{\0}\0", 6)}}},
        {"imports", {imports, importSeeds()}},
        {"listener", listenerTarget()}};
    return all;
}

} // namespace weir::fuzz
