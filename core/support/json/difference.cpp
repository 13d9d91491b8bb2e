#include "core/support/json/difference.h"

#include "core/support/json/pointer.h"
#include "core/support/text.h"

#include <map>

namespace weir::json {
namespace {

using Differences = std::vector<Difference>;

void compare(const Node *before, const Node *after, const std::string &pointer, Differences &found);

void compareMembers(const Node &before, const Node &after, const std::string &pointer,
                    Differences &found)
{
    std::multimap<std::string_view, const Node *> unmatched;
    for (const Node &member : before.children)
        unmatched.emplace(member.name, &member);
    for (const Node &member : after.children) {
        const auto old = unmatched.lower_bound(member.name);
        const bool existed = old != unmatched.end() && old->first == member.name;
        compare(existed ? old->second : nullptr, &member, pointer + pointerStep(member.name),
                found);
        if (existed)
            unmatched.erase(old);
    }
    for (const auto &[name, member] : unmatched)
        compare(member, nullptr, pointer + pointerStep(name), found);
}

void compareItems(const Node &before, const Node &after, const std::string &pointer,
                  Differences &found)
{
    const auto item = [](const Node &array, std::size_t i) {
        return i < array.children.size() ? &array.children[i] : nullptr;
    };
    for (std::size_t i = 0; item(before, i) || item(after, i); ++i)
        compare(item(before, i), item(after, i), pointer + '/' + std::to_string(i), found);
}

void compare(const Node *before, const Node *after, const std::string &pointer, Differences &found)
{
    if (before && after && before->kind == after->kind) {
        if (before->kind == Node::Kind::Object)
            return compareMembers(*before, *after, pointer, found);
        if (before->kind == Node::Kind::Array)
            return compareItems(*before, *after, pointer, found);
        if (before->text == after->text)
            return;
    }
    const auto text = [](const Node *node) {
        return node ? std::optional(compact(*node)) : std::nullopt;
    };
    found.push_back({pointer, text(before), text(after)});
}

} // namespace

std::vector<Difference> differences(const Node &before, const Node &after)
{
    Differences found;
    compare(&before, &after, "", found);
    return found;
}

std::string summary(const std::vector<Difference> &differences)
{
    std::vector<std::string> parts;
    for (const auto &[pointer, before, after] : differences) {
        const std::string place = pointer.empty() ? "" : pointer.substr(1) + ": ";
        if (before && after)
            parts.push_back(fmt::format("{}{} → {}", place, *before, *after));
        else
            parts.push_back(place + (after ? "added " + *after : "removed"));
    }
    return joined(parts, ", ");
}

} // namespace weir::json
