#include "core/support/json/difference.h"

#include "core/support/json/pointer.h"
#include "core/support/text.h"

#include <map>
#include <set>
#include <span>

namespace weir::json {
namespace {

using Differences = std::vector<Difference>;

struct Path
{
    std::string pointer;
    std::string field;

    Path toMember(std::string_view name) const
    {
        const std::string step = pointerStep(name);
        return {pointer + step, field + step};
    }
    Path toItem(std::size_t index) const
    {
        return {pointer + '/' + std::to_string(index), field + "/*"};
    }
};

void compare(const Node *before, const Node *after, const Path &path, Differences &found);

bool isSameScalar(const Node &a, const Node &b)
{
    return !a.isContainer() && a.kind == b.kind && a.text == b.text;
}

void compareMembers(const Node &before, const Node &after, const Path &path, Differences &found)
{
    // The rows of a feed nearly always have their members in one order.
    std::size_t paired = 0;
    for (; paired < std::min(before.children.size(), after.children.size()); ++paired) {
        const Node &old = before.children[paired];
        const Node &member = after.children[paired];
        if (old.name != member.name)
            break;
        if (!isSameScalar(old, member))
            compare(&old, &member, path.toMember(member.name), found);
    }
    std::multimap<std::string_view, const Node *> unmatched;
    for (const Node &member : std::span(before.children).subspan(paired))
        unmatched.emplace(member.name, &member);
    for (const Node &member : std::span(after.children).subspan(paired)) {
        const auto old = unmatched.lower_bound(member.name);
        const bool existed = old != unmatched.end() && old->first == member.name;
        compare(existed ? old->second : nullptr, &member, path.toMember(member.name), found);
        if (existed)
            unmatched.erase(old);
    }
    for (const auto &[name, member] : unmatched)
        compare(member, nullptr, path.toMember(name), found);
}

void compareItems(const Node &before, const Node &after, const Path &path, Differences &found)
{
    const auto item = [](const Node &array, std::size_t i) {
        return i < array.children.size() ? &array.children[i] : nullptr;
    };
    for (std::size_t i = 0; item(before, i) || item(after, i); ++i)
        compare(item(before, i), item(after, i), path.toItem(i), found);
}

void compare(const Node *before, const Node *after, const Path &path, Differences &found)
{
    if (before && after && before->kind == after->kind) {
        if (before->kind == Node::Kind::Object)
            return compareMembers(*before, *after, path, found);
        if (before->kind == Node::Kind::Array)
            return compareItems(*before, *after, path, found);
        if (before->text == after->text)
            return;
    }
    const auto text = [](const Node *node) {
        return node ? std::optional(compact(*node)) : std::nullopt;
    };
    found.push_back({path.pointer, text(before), text(after), path.field});
}

void addFields(const Node &node, const Path &path, std::set<std::string> &fields)
{
    if (node.children.empty())
        fields.insert(path.field);
    for (const Node &child : node.children)
        addFields(child,
                  node.kind == Node::Kind::Array ? path.toItem(0) : path.toMember(child.name),
                  fields);
}

} // namespace

std::vector<Difference> differences(const Node &before, const Node &after)
{
    Differences found;
    compare(&before, &after, {}, found);
    return found;
}

std::vector<std::string> fieldsOf(const std::vector<Difference> &differences)
{
    std::set<std::string> fields;
    for (const Difference &difference : differences)
        fields.insert(difference.field);
    return {fields.begin(), fields.end()};
}

std::vector<std::string> fieldsIn(const Node &node)
{
    std::set<std::string> fields;
    addFields(node, {}, fields);
    return {fields.begin(), fields.end()};
}

std::string summary(const std::vector<Difference> &differences)
{
    std::vector<std::string> parts;
    for (const auto &[pointer, before, after, field] : differences) {
        const std::string place = pointer.empty() ? "" : pointer.substr(1) + ": ";
        if (before && after)
            parts.push_back(fmt::format("{}{} → {}", place, *before, *after));
        else
            parts.push_back(place + (after ? "added " + *after : "removed"));
    }
    return joined(parts, ", ");
}

} // namespace weir::json
