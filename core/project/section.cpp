#include "core/project/section.h"

#include "core/support/files/text_reader.h"
#include "core/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace weir::project {

Result<Section> Section::of(const toml::node &node, const std::string &source, const Names &keys)
{
    if (!node.is_table())
        return files::errorAt(source, node.source().begin.line,
                              "a table is expected here, such as [queues.orders].");
    const Section section(*node.as_table(), source);
    for (const auto &entry : *node.as_table()) {
        const std::string_view key = entry.first.str();
        if (std::ranges::find(keys, key) == keys.end())
            return section.error(key, fmt::format("unknown key '{}'. The keys here are: {}.",
                                                  oneLine(key, 60), fmt::join(keys, ", ")));
    }
    return section;
}

Result<> Section::read(std::string_view key, std::string &target) const
{
    const toml::node *node = m_table->get(key);
    if (node && !node->is_string())
        return error(key, fmt::format("'{}' must be text in quotes.", key));
    if (node)
        target = node->as_string()->get();
    return {};
}

Result<> Section::read(std::string_view key, bool &target) const
{
    const toml::node *node = m_table->get(key);
    if (node && !node->is_boolean())
        return error(key, fmt::format("'{}' must be true or false, without quotes.", key));
    if (node)
        target = node->as_boolean()->get();
    return {};
}

Result<> Section::readOneOrMore(std::string_view key, std::vector<std::string> &target) const
{
    const toml::node *node = m_table->get(key);
    if (!node || !node->is_string())
        return read(key, target);
    target = {node->as_string()->get()};
    return {};
}

Result<> Section::read(std::string_view key, std::vector<std::string> &target) const
{
    const toml::node *node = m_table->get(key);
    if (!node)
        return {};
    const toml::array *items = node->as_array();
    if (!items || !(items->empty() || items->is_homogeneous(toml::node_type::string)))
        return error(key,
                     fmt::format("'{}' must be a list of texts, such as [\"a\", \"b\"].", key));
    target.clear();
    for (const toml::node &item : *items)
        target.push_back(item.as_string()->get());
    return {};
}

Result<> Section::read(std::string_view key, int &target, int lowest, int highest) const
{
    const toml::node *node = m_table->get(key);
    if (!node)
        return {};
    const std::optional<std::int64_t> value = node->value_exact<std::int64_t>();
    if (!value || *value < lowest || *value > highest)
        return error(
            key, fmt::format("'{}' must be a whole number from {} to {}.", key, lowest, highest));
    target = int(*value);
    return {};
}

Result<> Section::read(std::string_view key,
                       std::vector<std::pair<std::string, std::string>> &target) const
{
    const toml::node *node = m_table->get(key);
    if (!node)
        return {};
    const toml::table *items = node->as_table();
    if (!items || !(items->empty() || items->is_homogeneous(toml::node_type::string)))
        return error(
            key,
            fmt::format("'{}' must be a table of texts, such as {{ Name = \"value\" }}.", key));
    for (const auto &item : *items)
        target.emplace_back(item.first.str(), item.second.as_string()->get());
    return {};
}

Result<> Section::read(std::string_view key, Milliseconds &target, double lowest,
                       double highest) const
{
    const toml::node *node = m_table->get(key);
    if (!node)
        return {};
    const double seconds = node->is_number() ? node->value<double>().value_or(NAN) : NAN;
    if (!(seconds >= lowest && seconds <= highest))
        return error(key,
                     fmt::format("'{}' must be a number from {:g} to {:g}.", key, lowest, highest));
    target = Milliseconds(std::llround(seconds * 1000));
    return {};
}

Result<std::size_t> Section::choice(std::string_view key, std::size_t fallback,
                                    const Names &choices) const
{
    std::string text(choices[fallback]);
    WEIR_TRY(read(key, text));
    const auto found = std::ranges::find(choices, text);
    if (found == choices.end())
        return error(key, fmt::format("'{}' must be \"{}\".", key, fmt::join(choices, "\" or \"")));
    return std::size_t(found - choices.begin());
}

Result<std::string> Section::required(std::string_view key) const
{
    std::string text;
    WEIR_TRY(read(key, text));
    if (text.empty())
        return error(key, fmt::format("'{}' is needed here.", key));
    return text;
}

Result<Section::Named> Section::named(std::string_view key, const Names &keys) const
{
    Named sections;
    const toml::node *node = m_table->get(key);
    if (!node)
        return sections;
    if (!node->is_table())
        return error(key, fmt::format("each of '{0}' is a table of its own: [{0}.NAME].", key));
    for (const auto &entry : *node->as_table()) {
        WEIR_ASSIGN(const Section section, of(entry.second, *m_source, keys));
        sections.emplace_back(entry.first.str(), section);
    }
    std::ranges::stable_sort(
        sections, {}, [](const auto &entry) { return entry.second.m_table->source().begin.line; });
    return sections;
}

Result<std::optional<Section>> Section::inner(std::string_view key, const Names &keys) const
{
    const toml::node *node = m_table->get(key);
    if (!node)
        return std::nullopt;
    WEIR_ASSIGN(const Section section, of(*node, *m_source, keys));
    return section;
}

Result<std::vector<Section>> Section::listed(std::string_view key, const Names &keys) const
{
    std::vector<Section> sections;
    const toml::node *node = m_table->get(key);
    if (!node)
        return sections;
    if (!node->is_array())
        return error(key, fmt::format("each '{0}' starts with double brackets: [[{0}]].", key));
    for (const toml::node &item : *node->as_array()) {
        WEIR_ASSIGN(const Section section, of(item, *m_source, keys));
        sections.push_back(section);
    }
    return sections;
}

Failure Section::error(std::string_view key, std::string_view problem) const
{
    const toml::node *node = m_table->get(key);
    return files::errorAt(*m_source, (node ? node : m_table)->source().begin.line, problem);
}

} // namespace weir::project
