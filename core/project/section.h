#pragma once

#include "core/support/result.h"
#include "core/support/time.h"

#include <toml++/toml.h>

#include <optional>
#include <vector>

namespace weir::project {

/// One table of a project file. Each read checks the type, and each error names the line.
class Section
{
public:
    using Names = std::vector<std::string_view>;

    /// Fails on a key that is not one of `keys`.
    static Result<Section> of(const toml::node &node, const std::string &source, const Names &keys);

    // Each leaves `target` alone if the key is absent.
    Result<> read(std::string_view key, std::string &target) const;
    Result<> read(std::string_view key, bool &target) const;
    Result<> read(std::string_view key, std::vector<std::string> &target) const;
    /// One text counts as a list of one.
    Result<> readOneOrMore(std::string_view key, std::vector<std::string> &target) const;
    Result<> read(std::string_view key, int &target, int lowest, int highest) const;
    Result<> read(std::string_view key,
                  std::vector<std::pair<std::string, std::string>> &target) const;
    /// From a number of seconds, which may have a fraction.
    Result<> read(std::string_view key, Milliseconds &target, double lowest, double highest) const;
    template<typename Enum>
    Result<> readChoice(std::string_view key, Enum &target, const Names &choices) const
    {
        WEIR_ASSIGN(const std::size_t index, choice(key, std::size_t(target), choices));
        target = Enum(index);
        return {};
    }
    Result<std::string> required(std::string_view key) const;
    bool has(std::string_view key) const { return m_table->contains(key); }

    /// The tables under `[key.NAME]`, each with its name, in the order of the file.
    using Named = std::vector<std::pair<std::string, Section>>;
    Result<Named> named(std::string_view key, const Names &keys) const;
    /// The table `[key]`, if there is one.
    Result<std::optional<Section>> inner(std::string_view key, const Names &keys) const;
    /// The tables under `[[key]]`.
    Result<std::vector<Section>> listed(std::string_view key, const Names &keys) const;

    /// At the key's line, or without that key at the table's own.
    Failure error(std::string_view key, std::string_view problem) const;

private:
    Section(const toml::table &table, const std::string &source)
        : m_table(&table), m_source(&source)
    {}

    Result<std::size_t> choice(std::string_view key, std::size_t fallback,
                               const Names &choices) const;

    const toml::table *m_table;
    const std::string *m_source;
};

} // namespace weir::project
