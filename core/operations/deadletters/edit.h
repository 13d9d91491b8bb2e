#pragma once

#include "core/message/message.h"
#include "core/message/typed_text.h"
#include "core/operations/deadletters/body_change.h"
#include "core/support/json/node.h"

namespace weir::deadletters {

/// The fields that an edit may set, under their names in filters.
struct EditableField
{
    const char *name;
    Message::Field field;
};

constexpr std::array<EditableField, 7> editableFields{{
    {"sys.Label", Message::Field::Subject},
    {"sys.ContentType", Message::Field::ContentType},
    {"sys.CorrelationId", Message::Field::CorrelationId},
    {"sys.SessionId", Message::Field::GroupId},
    {"sys.To", Message::Field::To},
    {"sys.ReplyTo", Message::Field::ReplyTo},
    {"sys.ReplyToSessionId", Message::Field::ReplyToGroupId},
}};

struct PropertyChange
{
    std::string name; ///< Of a property, or of one of `editableFields`.
    /// Empty removes it. Without a type, each message keeps the type that it has.
    std::optional<TypedText> value;

    /// From NAME=VALUE or NAME:TYPE=VALUE.
    static Result<PropertyChange> parse(std::string_view assignment);
    /// Fails if it could apply to no message at all.
    Result<> check() const;
};

/// Changes for the copies of a replay. What it does not name stays exactly as it is.
struct Edit
{
    std::optional<std::string> body; ///< Decoded; it is packed as the old body was.
    std::vector<PropertyChange> properties;
    std::vector<BodyChange> bodyChanges; ///< In this order, and after `body`.

    /// Each is as for `PropertyChange::parse`.
    static Result<Edit> parse(const std::vector<std::string> &assignments);
    bool isEmpty() const { return !body && properties.empty() && bodyChanges.empty(); }
    Result<> applyTo(Message &message) const;
    /// "region = EU, retry removed, a new body"
    std::string summary() const;

    json::Node toJson() const;
    static Edit fromJson(const json::Node &object);
};

} // namespace weir::deadletters
