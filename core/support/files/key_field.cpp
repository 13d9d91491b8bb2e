#include "core/support/files/key_field.h"

#include "core/support/json/pointer.h"
#include "core/support/text.h"

#include <algorithm>

namespace weir::files {
namespace {

/// Also without the spaces that come from web pages and spreadsheets, which nobody can see.
std::string_view trimmedKey(std::string_view text)
{
    for (std::size_t before = 0; before != text.size();) {
        before = text.size();
        text = trimmed(text);
        for (const std::string_view blank : {"\u00A0", "\u200B", "\u202F", "\u3000", "\uFEFF"}) {
            text.remove_prefix(text.starts_with(blank) ? blank.size() : 0);
            text.remove_suffix(text.ends_with(blank) ? blank.size() : 0);
        }
    }
    return text;
}

const json::Node *memberNamed(const json::Node &object, const std::string &name)
{
    if (const json::Node *exact = object.find(name);
        exact || object.kind != json::Node::Kind::Object)
        return exact;
    const auto found = std::ranges::find_if(object.children, [&](const json::Node &member) {
        return equalIgnoringCase(trimmed(member.name), trimmed(name));
    });
    return found == object.children.end() ? nullptr : &*found;
}

Result<std::string_view> keyPart(const json::Node &record, const std::string &keyField)
{
    using Kind = json::Node::Kind;
    const json::Node *value = findKeyValue(record, keyField);
    if (!value)
        return fail(ErrorKind::BadInput, "this record has no field '{}'. Its fields are: {}.",
                    keyField, listOfNames(fieldNamesOf(record)));
    const std::string_view part = trimmedKey(value->text);
    if (value->kind == Kind::Null || (value->kind == Kind::String && part.empty()))
        return fail(ErrorKind::BadInput, "the key '{}' is empty.", keyField);
    if (value->kind != Kind::String && value->kind != Kind::Number)
        return fail(ErrorKind::BadInput, "the key '{}' must be text or a number.", keyField);
    return part;
}

void addInnerFields(const json::Node &node, const std::string &above,
                    std::vector<std::string> &names)
{
    constexpr std::size_t mostNames = 1000;
    constexpr std::size_t longestPointer = 1000;
    if (node.kind != json::Node::Kind::Object)
        return;
    for (const json::Node &member : node.children) {
        const std::string pointer = above + json::pointerStep(member.name);
        if (names.size() >= mostNames || pointer.size() > longestPointer)
            continue;
        if (!member.isContainer() && !above.empty())
            names.push_back(pointer);
        addInnerFields(member, pointer, names);
    }
}

} // namespace

std::optional<std::size_t> findKeyField(const std::vector<std::string> &names,
                                        const std::string &keyField)
{
    auto found = std::ranges::find(names, keyField);
    if (found == names.end())
        found = std::ranges::find_if(names, [&](const std::string &name) {
            return equalIgnoringCase(trimmed(name), trimmed(keyField));
        });
    return found == names.end() ? std::nullopt : std::optional(std::size_t(found - names.begin()));
}

const json::Node *findKeyValue(const json::Node &record, const std::string &keyField)
{
    if (!keyField.starts_with('/'))
        return memberNamed(record, keyField);
    const std::optional<json::Pointer> steps = json::parsePointer(keyField);
    if (!steps || record.find(keyField))
        return memberNamed(record, keyField);
    const json::Node *node = &record;
    for (auto step = steps->begin(); node && step != steps->end(); ++step)
        node = node->kind == json::Node::Kind::Array
                   ? json::valueAt(*node, json::pointerStep(*step))
                   : memberNamed(*node, *step);
    return node ? node : memberNamed(record, keyField);
}

Result<std::string> keyOf(const json::Node &record, const std::vector<std::string> &keyFields)
{
    std::string key;
    for (const std::string &keyField : keyFields) {
        WEIR_ASSIGN(const std::string_view part, keyPart(record, keyField));
        if (keyFields.size() == 1)
            return std::string(part);
        if (!key.empty())
            key += '|';
        for (const char character : part) {
            if (character == '|' || character == '\\')
                key += '\\';
            key += character;
        }
    }
    return key;
}

std::vector<std::string> fieldNamesOf(const json::Node &record)
{
    if (record.kind != json::Node::Kind::Object)
        return {};
    std::vector<std::string> names(record.children.size());
    std::ranges::transform(record.children, names.begin(), &json::Node::name);
    addInnerFields(record, {}, names);
    return names;
}

std::string listOfNames(const std::vector<std::string> &names)
{
    constexpr std::size_t most = 12;
    std::vector<std::string> quoted;
    for (std::size_t i = 0; i < std::min(names.size(), most); ++i)
        quoted.push_back('\'' + oneLine(names[i], 40) + '\'');
    const std::string list = quoted.empty() ? "none" : joined(quoted, ", ");
    return names.size() > most ? list + " and " + std::to_string(names.size() - most) + " more"
                               : list;
}

} // namespace weir::files
