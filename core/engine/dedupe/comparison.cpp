#include "core/engine/dedupe/comparison.h"

#include <QtEndian>

#include <algorithm>
#include <set>

namespace weir::dedupe {
namespace {

void appendCounted(std::string &form, std::size_t count, std::string_view text = {})
{
    const quint32 fixed = qToLittleEndian(quint32(count));
    form.append(reinterpret_cast<const char *>(&fixed), sizeof fixed).append(text);
}

/// A form that two values share only if they are equal but for the order of members. Numbers
/// stay as written, so no two of them can be rounded into one.
void appendCanonical(std::string &form, const json::Node &node)
{
    form += char(node.kind);
    if (!node.isContainer())
        return appendCounted(form, node.text.size(), node.text);

    std::vector<const json::Node *> children;
    children.reserve(node.children.size());
    for (const json::Node &child : node.children)
        children.push_back(&child);
    // Members with one name keep their order, since readers take the first or the last.
    if (node.kind == json::Node::Kind::Object)
        std::ranges::sort(children, [](const json::Node *a, const json::Node *b) {
            return std::tie(a->name, a) < std::tie(b->name, b);
        });
    appendCounted(form, children.size());
    for (const json::Node *child : children) {
        appendCounted(form, child->name.size(), child->name);
        appendCanonical(form, *child);
    }
}

} // namespace

Comparison::Comparison(const project::DedupeSettings &settings)
    : m_asJson(settings.compare == project::DedupeSettings::Compare::Json)
{
    json::Node signature = json::Node::array();
    signature.add({}, m_asJson ? "json" : "bytes");
    for (const std::string &pointer : std::set(settings.ignore.begin(), settings.ignore.end())) {
        m_ignored.push_back(json::parsePointer(pointer).value());
        signature.add({}, pointer);
    }
    m_signature = json::compact(signature);
}

Digest Comparison::digestOf(const Message::Body &body, std::uint64_t seed,
                            std::vector<bool> *matched) const
{
    // Each way of reading a body has seeds of its own, so that no two can meet in one digest.
    enum Reading { AsBytes, AsEncoded, AsJson, Readings };
    const std::optional<json::Node> value =
        m_asJson && !body.isEncoded ? relevantPart(body.bytes, matched) : std::nullopt;
    if (!value)
        return Digest::of(body.bytes, seed * Readings + (body.isEncoded ? AsEncoded : AsBytes));
    std::string form;
    form.reserve(2 * body.bytes.size());
    appendCanonical(form, *value);
    return Digest::of(form, seed * Readings + AsJson);
}

std::optional<std::vector<json::Difference>> Comparison::differences(std::string_view before,
                                                                     std::string_view after) const
{
    const std::optional<json::Node> first = relevantPart(before);
    const std::optional<json::Node> second = relevantPart(after);
    return first && second ? std::optional(json::differences(*first, *second)) : std::nullopt;
}

std::optional<json::Node> Comparison::relevantPart(std::string_view body,
                                                   std::vector<bool> *matched) const
{
    Result<json::Node> value = json::parse(body);
    if (!value)
        return std::nullopt;
    for (std::size_t i = 0; i < m_ignored.size(); ++i) {
        if (json::erase(*value, m_ignored[i]) && matched)
            (*matched)[i] = true;
    }
    return std::move(*value);
}

} // namespace weir::dedupe
