#include "core/bus/rabbitmq/amqp091/content.h"

#include "core/bus/rabbitmq/amqp091/field_values.h"
#include "core/message/type_codes.h"
#include "core/support/text.h"
#include "core/support/threads/thread_local.h"

#include <amqp_framing.h>

namespace weir::amqp091 {
namespace {

using Field = Message::Field;
using HeaderField = Message::HeaderField;
using Basic = amqp_basic_properties_t;

/// They must fit into one frame, after its own header and that of the content.
constexpr std::size_t mostPropertyBytes = AMQP_DEFAULT_FRAME_SIZE - 20;
constexpr std::string_view moreRecipientsHeader = "CC";
/// RabbitMQ's `type` for a body that is still encoded.
constexpr std::string_view encodedBodyType = "amqp-1.0";

struct ShortText
{
    amqp_flags_t flag;
    amqp_bytes_t Basic::*member;
    std::optional<Field> field;
    const char *annotation; ///< For a value that has no place on the other side.
};

constexpr std::array<ShortText, 10> shortTexts{{
    {AMQP_BASIC_MESSAGE_ID_FLAG, &Basic::message_id, Field::MessageId, "x-message-id"},
    {AMQP_BASIC_USER_ID_FLAG, &Basic::user_id, Field::UserId, "x-weir-user-id"},
    {AMQP_BASIC_REPLY_TO_FLAG, &Basic::reply_to, Field::ReplyTo, "x-weir-reply-to"},
    {AMQP_BASIC_CORRELATION_ID_FLAG, &Basic::correlation_id, Field::CorrelationId,
     "x-correlation-id"},
    {AMQP_BASIC_CONTENT_TYPE_FLAG, &Basic::content_type, Field::ContentType, "x-weir-content-type"},
    {AMQP_BASIC_CONTENT_ENCODING_FLAG, &Basic::content_encoding, Field::ContentEncoding,
     "x-weir-content-encoding"},
    {AMQP_BASIC_APP_ID_FLAG, &Basic::app_id, Field::GroupId, "x-weir-group-id"},
    {AMQP_BASIC_TYPE_FLAG, &Basic::type, {}, "x-basic-type"},
    {AMQP_BASIC_CLUSTER_ID_FLAG, &Basic::cluster_id, {}, "x-basic-cluster-id"},
    {AMQP_BASIC_EXPIRATION_FLAG, &Basic::expiration, {}, "x-basic-expiration"},
}};

/// AMQP 0-9-1 lacks these, so headers stand in.
constexpr std::array<std::pair<Field, std::string_view>, 5> fieldsInHeaders{{
    {Field::Subject, "x-weir-subject"},
    {Field::To, "x-weir-to"},
    {Field::AbsoluteExpiryTime, "x-weir-absolute-expiry-time"},
    {Field::GroupSequence, "x-weir-group-sequence"},
    {Field::ReplyToGroupId, "x-weir-reply-to-group-id"},
}};

Value valueOf(const ShortText &text, std::string_view bytes)
{
    if (text.field == Field::UserId || !isUtf8(bytes))
        return Value::binary(bytes);
    const bool isSymbol = text.field == Field::ContentType || text.field == Field::ContentEncoding;
    return isSymbol ? Value::symbol(bytes) : Value::text(bytes);
}

std::string bytesIn(const Value &value)
{
    if (const auto content = encoding::contentOf(value.encoded()))
        return std::string(*content);
    return (value.kind() == Value::Kind::Uuid ? "urn:uuid:" : "") + value.toText();
}

/// Takes the entry out.
Value takeFrom(Properties &entries, std::string_view name)
{
    Value value = valueIn(entries, name);
    std::erase_if(entries, [name](const Property &entry) { return entry.name == name; });
    return value;
}

// Setting them one by one would merge names that differ only in case.
std::string sectionOf(unsigned char code, const Properties &entries, Value (*key)(std::string_view))
{
    return entries.empty() ? "" : encoding::described(code, mapOf(entries, key).encoded());
}

Result<Message> withHeaders(const Basic &basic)
{
    constexpr unsigned char annotationsCode = 0x72;
    constexpr unsigned char propertiesCode = 0x74;
    Properties headers =
        entriesOf(basic._flags & AMQP_BASIC_HEADERS_FLAG ? basic.headers : amqp_empty_table);
    std::vector<std::pair<Field, Value>> fields;
    for (const auto &[field, name] : fieldsInHeaders) {
        if (Value value = takeFrom(headers, name); !value.isNull())
            fields.emplace_back(field, std::move(value));
    }
    Properties annotations{{protocolAnnotation, Value::text("0-9-1")}};
    Properties properties;
    for (Property &header : headers) {
        if (header.name == moreRecipientsHeader)
            header.name = moreRecipientsAnnotation;
        if (header.name != protocolAnnotation)
            (header.name.starts_with("x-") ? annotations : properties).push_back(std::move(header));
    }
    WEIR_ASSIGN(Message message,
                Message::parse(sectionOf(annotationsCode, annotations, Value::symbol)
                               + sectionOf(propertiesCode, properties, Value::text)));
    for (const auto &[field, value] : fields)
        message.setField(field, value);
    return message;
}

void takeNumbers(const Message &message, Basic &basic)
{
    if (const std::optional<bool> isDurable = message.header(HeaderField::Durable).asBoolean()) {
        basic._flags |= AMQP_BASIC_DELIVERY_MODE_FLAG;
        basic.delivery_mode = *isDurable ? AMQP_DELIVERY_PERSISTENT : AMQP_DELIVERY_NONPERSISTENT;
    }
    if (const auto priority = message.header(HeaderField::Priority).asInteger()) {
        basic._flags |= AMQP_BASIC_PRIORITY_FLAG;
        basic.priority = std::uint8_t(*priority);
    }
    if (const auto seconds = secondsOf(message.field(Field::CreationTime))) {
        basic._flags |= AMQP_BASIC_TIMESTAMP_FLAG;
        basic.timestamp = *seconds;
    }
}

/// RabbitMQ writes the short form of a list or a map wherever that fits. Weir never does.
bool hasNeedlesslyLongForm(std::string_view section)
{
    constexpr std::size_t largestShortForm = 250;
    const auto described = encoding::describedOf(section);
    return described && (described->value.front() & 0xF0) == 0xD0
           && described->value.size() < largestShortForm;
}

} // namespace

Result<Message> messageOf(const Content &content)
{
    Pool pool;
    void *decoded = nullptr;
    if (amqp_decode_properties(AMQP_BASIC_CLASS, pool.get(), bytesOf(content.properties), &decoded)
        < 0)
        return fail(ErrorKind::BadInput, "The message's properties are not valid AMQP 0-9-1.");
    const Basic &basic = *static_cast<const Basic *>(decoded);
    WEIR_ASSIGN(Message message, withHeaders(basic));
    for (const ShortText &text : shortTexts) {
        if (!(basic._flags & text.flag))
            continue;
        const std::string_view bytes = viewOf(basic.*text.member);
        const auto lifetime = std::uint32_t(QByteArrayView(bytes).toUInt());
        if (text.field)
            message.setField(*text.field, valueOf(text, bytes));
        else if (text.flag == AMQP_BASIC_EXPIRATION_FLAG && std::to_string(lifetime) == bytes)
            message.setHeader(HeaderField::TimeToLive, Value::uint32(lifetime));
        else
            message.setAnnotation(text.annotation, valueOf(text, bytes));
    }
    if (basic._flags & AMQP_BASIC_DELIVERY_MODE_FLAG)
        message.setHeader(HeaderField::Durable,
                          Value::boolean(basic.delivery_mode == AMQP_DELIVERY_PERSISTENT));
    if (basic._flags & AMQP_BASIC_PRIORITY_FLAG)
        message.setHeader(HeaderField::Priority, Value::fromEncoded(encoding::codes::fixed(
                                                     encoding::codes::UByte, basic.priority)));
    if (basic._flags & AMQP_BASIC_TIMESTAMP_FLAG)
        message.setField(Field::CreationTime, timeFromSeconds(basic.timestamp));
    message.setBody(content.body);
    return message;
}

Result<Content> contentOf(const Message &message)
{
    Message::Body body = message.body();
    Properties headers = message.annotations();
    takeFrom(headers, protocolAnnotation);
    if (const Value lifetime = message.header(HeaderField::TimeToLive); !lifetime.isNull())
        headers.insert(headers.begin(), {shortTexts.back().annotation, lifetime});
    if (body.isEncoded)
        headers.insert(headers.begin(), {"x-basic-type", Value::text(encodedBodyType)});

    Pool pool;
    Basic basic{};
    takeNumbers(message, basic);
    for (const ShortText &text : shortTexts) {
        const Value value =
            text.field ? message.field(*text.field) : takeFrom(headers, text.annotation);
        if (const std::string bytes = bytesIn(value); bytes.size() > UINT8_MAX) {
            headers.push_back({text.annotation, value});
        } else if (!value.isNull()) {
            basic._flags |= text.flag;
            basic.*text.member = pool.copy(bytes);
        }
    }
    for (const auto &[field, name] : fieldsInHeaders) {
        if (Value value = message.field(field); !value.isNull())
            headers.push_back({std::string(name), std::move(value)});
    }
    for (Property &header : headers) {
        if (header.name == moreRecipientsAnnotation)
            header.name = moreRecipientsHeader;
    }
    std::ranges::move(message.properties(), std::back_inserter(headers));
    basic._flags |= headers.empty() ? 0 : AMQP_BASIC_HEADERS_FLAG;
    basic.headers = tableOf(headers, pool);

    struct Room
    {
        std::string bytes = std::string(mostPropertyBytes, '\0');
    };
    std::string &room = ofThisThread<Room>().bytes;
    const int size = amqp_encode_properties(AMQP_BASIC_CLASS, &basic, bytesOf(room));
    if (size < 0)
        return fail(ErrorKind::TooLarge,
                    "Its headers are larger than the {} KiB that AMQP 0-9-1 carries.",
                    AMQP_DEFAULT_FRAME_SIZE >> 10);
    return Content{room.substr(0, size), std::move(body.bytes)};
}

bool needsThisProtocol(const Message &message)
{
    for (encoding::Items all = message.propertyItems(); const auto item = all.next();) {
        if (encoding::isListOrMap(*item))
            return true;
    }
    return message.annotation(protocolAnnotation).has_value();
}

std::string partThatChanges(const Message &message)
{
    constexpr std::size_t prefix = std::string_view("x-weir-").size();
    for (const auto &[field, name] : fieldsInHeaders) {
        if (!message.field(field).isNull())
            return fmt::format("the field {}", name.substr(prefix));
    }
    for (encoding::Items all = message.propertyItems(); const auto entry = all.nextEntry();) {
        if (!hasFieldType(Value::fromEncoded(entry->value)) || entry->name.size() > UINT8_MAX)
            return fmt::format("the type of the property '{}'", oneLine(entry->name, 80));
    }
    if (!hasFieldType(message.field(Field::CreationTime)))
        return "the milliseconds of the creation time";
    return message.dataSections().size() == 1 ? "" : "a body that is not plain bytes";
}

bool hasPartOnlyOfAmqp10(const Message &message)
{
    const auto isNativeId = [&message](Field field) {
        const Value::Kind kind = message.field(field).kind();
        return kind == Value::Kind::Integer || kind == Value::Kind::Binary;
    };
    const Value replyTo = message.field(Field::ReplyTo);
    return isNativeId(Field::MessageId) || isNativeId(Field::CorrelationId)
           || !(replyTo.isNull() || replyTo.toText().starts_with("/queues/"))
           || !partThatChanges(message).empty();
}

bool mayBeConverted(const Message &message)
{
    const auto isNativeAnnotation = [](const Property &entry) {
        return entry.name != "x-opt-deaths" && !hasFieldType(entry.value);
    };
    return !hasNeedlesslyLongForm(message.encodedFields())
           && !hasNeedlesslyLongForm(message.encodedProperties()) && !hasPartOnlyOfAmqp10(message)
           && std::ranges::none_of(message.annotations(), isNativeAnnotation);
}

} // namespace weir::amqp091
