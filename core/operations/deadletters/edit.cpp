#include "core/operations/deadletters/edit.h"

#include "core/message/bodies/content.h"
#include "core/support/text.h"
#include <algorithm>

namespace weir::deadletters {
namespace {

const EditableField *fieldNamed(std::string_view name)
{
    const auto found = std::ranges::find_if(editableFields, [name](const EditableField &field) {
        return equalIgnoringCase(field.name, name);
    });
    return found == editableFields.end() ? nullptr : &*found;
}

Result<Value> valueOf(const PropertyChange &change, const Value &old)
{
    TypedText typed = change.value.value_or(TypedText());
    if (typed.type.empty())
        typed.type = TypedText::of(old.isNull() ? Value::text({}) : old).type;
    return typed.toValue().map_error([&](const Error &error) {
        return Error{error.kind, fmt::format("{}: {}", oneLine(change.name, 100), error.message)};
    });
}

Result<> apply(const PropertyChange &change, Message &message)
{
    if (const EditableField *known = fieldNamed(change.name)) {
        const auto make = known->field == Message::Field::ContentType ? Value::symbol : Value::text;
        message.setField(known->field, change.value ? make(change.value->text) : Value());
    } else if (change.value) {
        WEIR_ASSIGN(const Value value,
                    valueOf(change, message.property(change.name).value_or(Value())));
        message.setProperty(change.name, value);
    } else {
        message.removeProperties({change.name});
    }
    return {};
}

} // namespace

Result<PropertyChange> PropertyChange::parse(std::string_view assignment)
{
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos)
        return fail(ErrorKind::BadInput, "'{}' is not NAME=VALUE or NAME:TYPE=VALUE.",
                    oneLine(assignment, 100));
    std::string name(assignment.substr(0, equals));
    TypedText typed{{}, std::string(assignment.substr(equals + 1))};
    if (const std::size_t colon = name.rfind(':'); colon != std::string::npos) {
        typed.type = name.substr(colon + 1);
        name.erase(colon);
    }
    PropertyChange change{std::move(name), std::move(typed)};
    WEIR_TRY(change.check());
    return change;
}

Result<> PropertyChange::check() const
{
    if (name.empty())
        return fail(ErrorKind::BadInput, "A property needs a name.");
    if (!isUtf8(name) || (value && !isUtf8(value->text)))
        return fail(ErrorKind::BadInput, "A property's name and value must be UTF-8 text.");
    if (caseFolded(name).starts_with("sys.") && !fieldNamed(name)) {
        std::vector<std::string> names(editableFields.size());
        std::ranges::transform(editableFields, names.begin(), &EditableField::name);
        return fail(ErrorKind::BadInput, "{} cannot be edited. These can: {}.", oneLine(name, 100),
                    joined(names, ", "));
    }
    if (value)
        WEIR_TRY(valueOf(*this, Value()));
    return {};
}

Result<Edit> Edit::parse(const std::vector<std::string> &assignments)
{
    Edit edit;
    for (const std::string &assignment : assignments) {
        WEIR_ASSIGN(edit.properties.emplace_back(), PropertyChange::parse(assignment));
    }
    return edit;
}

Result<> Edit::applyTo(Message &message) const
{
    if (body || !bodyChanges.empty()) {
        const bodies::Content old = bodies::Content::of(message);
        if (old.isRendering)
            return fail(ErrorKind::BadInput,
                        "A body that is an AMQP list or map cannot be edited.");
        std::string edited = body.value_or(old.bytes);
        for (const BodyChange &change : bodyChanges)
            WEIR_TRY(change.applyTo(edited));
        if (body || edited != old.bytes)
            message.setBody(old.pack(edited));
    }
    for (const PropertyChange &change : properties)
        WEIR_TRY(apply(change, message));
    return {};
}

std::string Edit::summary() const
{
    std::vector<std::string> parts;
    parts.reserve(properties.size() + 1);
    for (const auto &[name, value] : properties)
        parts.push_back(oneLine(value ? name + " = " + value->text : name + " removed", 100));
    if (body)
        parts.push_back("a new body of " + counted(std::ssize(*body), "byte"));
    for (const BodyChange &change : bodyChanges)
        parts.push_back(change.summary());
    return joined(parts, ", ");
}

json::Node Edit::toJson() const
{
    json::Node changes = json::Node::array();
    for (const auto &[name, value] : properties) {
        json::Node change = json::Node::object().add("name", name);
        if (value)
            change.add("type", value->type).add("value", value->text);
        changes.add({}, std::move(change));
    }
    json::Node object = json::Node::object().add("properties", std::move(changes));
    if (body)
        object.add("body_base64", toBase64(*body));
    json::Node parts = json::Node::array();
    for (const auto &[kind, target, value] : bodyChanges)
        parts.add({}, json::Node::object()
                          .add("kind", std::int64_t(kind))
                          .add("target", target)
                          .add("value", value));
    if (!bodyChanges.empty()) // The ids of a stored job's copies come from this text.
        object.add("body_changes", std::move(parts));
    return object;
}

Edit Edit::fromJson(const json::Node &object)
{
    Edit edit;
    if (object.find("body_base64"))
        edit.body = fromBase64(object["body_base64"].text);
    for (const json::Node &change : object["body_changes"].children)
        edit.bodyChanges.push_back(
            {change["kind"].text == "0" ? BodyChange::Kind::Patch : BodyChange::Kind::Replace,
             change["target"].text, change["value"].text});
    for (const json::Node &change : object["properties"].children) {
        edit.properties.push_back({change["name"].text});
        if (change.find("value"))
            edit.properties.back().value = TypedText{change["type"].text, change["value"].text};
    }
    return edit;
}

} // namespace weir::deadletters
