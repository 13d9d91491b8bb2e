#pragma once

#include "core/message/value.h"
#include "core/support/result.h"

#include <array>

namespace weir {

/// A user's message as its raw sections. A setter encodes again only the entry that it changes.
class Message
{
public:
    /// In the order of the AMQP properties section.
    enum class Field {
        MessageId,
        UserId,
        To,
        Subject,
        ReplyTo,
        CorrelationId,
        ContentType,
        ContentEncoding,
        AbsoluteExpiryTime,
        CreationTime,
        GroupId,
        GroupSequence,
        ReplyToGroupId,
    };
    enum class HeaderField { Durable, Priority, TimeToLive, FirstAcquirer, DeliveryCount };

    struct Body
    {
        /// Data sections joined, or the content of a string or binary value. Otherwise encoded.
        std::string bytes;
        bool isEncoded = false;
    };

    static Result<Message> parse(std::string_view bytes);
    /// A durable message with one data section.
    static Message withBody(std::string_view bytes);

    std::string encode() const;
    std::size_t size() const;
    /// Everything but the body.
    std::size_t envelopeSize() const { return size() - m_sections[BodySections].size(); }

    /// The two sections as they are encoded; empty if it lacks one.
    std::string_view encodedFields() const { return m_sections[Fields]; }
    std::string_view encodedProperties() const { return m_sections[ApplicationProperties]; }

    Body body() const;
    /// Of the parts that no broker may change: fields, properties and body.
    std::uint64_t fingerprint() const;
    /// A string or binary value stays one; any other body becomes one data section.
    void setBody(std::string_view bytes);
    void removeBody() { m_sections[BodySections].clear(); }
    /// The content of each data section.
    encoding::Slices dataSections() const;

    Value header(HeaderField field) const { return item(Header, int(field)); }
    void setHeader(HeaderField field, const Value &value) { setItem(Header, int(field), value); }

    Value field(Field field) const { return item(Fields, int(field)); }
    void setField(Field field, const Value &value) { setItem(Fields, int(field), value); }

    std::optional<Value> annotation(std::string_view name) const
    {
        return entry(Annotations, name);
    }
    Properties annotations() const { return entries(Annotations); }
    void setAnnotation(std::string_view name, const Value &value);
    void removeAnnotations(const encoding::Slices &names) { removeEntries(Annotations, names); }
    void removeDeliveryAnnotations() { m_sections[DeliveryAnnotations].clear(); }

    /// Names ignore case, as they do in the bus's filters; an exact match wins.
    std::optional<Value> property(std::string_view name) const
    {
        return entry(ApplicationProperties, name);
    }
    /// Empty if it is missing.
    std::string propertyText(std::string_view name) const
    {
        return property(name).value_or(Value()).toText();
    }
    /// Replaces every spelling of the name, so that a filter cannot find an older value.
    void setProperty(std::string_view name, const Value &value);
    void removeProperties(const encoding::Slices &names)
    {
        removeEntries(ApplicationProperties, names);
    }
    Properties properties() const { return entries(ApplicationProperties); }
    /// For a look at each that copies nothing.
    encoding::Items propertyItems() const { return items(ApplicationProperties); }
    encoding::Items annotationItems() const { return items(Annotations); }

private:
    enum Slot {
        Header,
        DeliveryAnnotations,
        Annotations,
        Fields,
        ApplicationProperties,
        BodySections,
        Footer,
        SlotCount,
    };

    encoding::Items items(Slot slot) const;
    encoding::Writer writerFor(Slot slot, std::size_t moreBytes) const;
    Properties entries(Slot slot) const;
    Value item(Slot slot, std::size_t index) const;
    void setItem(Slot slot, std::size_t index, const Value &value);
    std::optional<Value> entry(Slot slot, std::string_view name) const;
    void setEntry(Slot slot, const Value &key, const Value &value);
    void removeEntries(Slot slot, const encoding::Slices &names);

    std::array<std::string, SlotCount> m_sections;
};

/// A message, and the entity that it is to be sent to.
struct Outgoing
{
    std::string entity;
    Message message;
};

} // namespace weir
