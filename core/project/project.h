#pragma once

#include "core/dialect/atom.h"

namespace weir::project {

struct DedupeSettings
{
    enum class Compare { Bytes, Json };
    enum class Duplicates { Tag, Drop };

    std::string name;
    std::string from;
    std::string to;
    Compare compare = Compare::Bytes;
    std::vector<std::string> ignore; ///< JSON pointers.
    Duplicates duplicates = Duplicates::Tag;
    bool keepBodies = true;
};

/// The entities and stages of a project file. Every path is spelt as its entity was declared.
struct Project
{
    std::string name;
    std::vector<dialect::EntitySettings> entities;
    std::vector<DedupeSettings> dedupeStages;
    std::vector<std::string> warnings; ///< On what is valid, but would make messages vanish.

    static Project builtIn();
    static Result<Project> load(const std::string &path);
    /// Errors name `source` and the line.
    static Result<Project> parse(std::string_view toml, const std::string &source);

    std::vector<std::string> stageNames() const;
    /// The entities that the stages read.
    std::vector<std::string> stageInputs() const;
    /// Ignores case, as the bus does.
    const dialect::EntitySettings *entity(std::string_view path) const;
};

} // namespace weir::project
