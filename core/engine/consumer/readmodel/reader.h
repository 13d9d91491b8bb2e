#pragma once

#include "core/engine/consumer/readmodel/step.h"
#include "core/project/builtin/place.h"

#include <algorithm>
#include <memory>

namespace weir::storage {
class Database;
}

namespace weir::readmodel {

struct Entry
{
    Place place;
    Timestamp sent;
    std::vector<Step> steps; ///< Of the consumers that have seen it.
    std::string excerpt;     ///< Around what a search found.

    /// False once it has failed validation, until a newer version passes.
    bool isValid() const
    {
        return std::ranges::none_of(steps, [](const Step &step) {
            return step.validates && step.state == StepState::Failed;
        });
    }
};

struct Body
{
    Timestamp sent;
    std::string bytes;
};

struct Query
{
    /// Words that must all occur. No character has a special meaning.
    std::string text;
    bool lastWordIsPrefix = false; ///< For searching while someone types.
};

/// Answers queries from the read model alone, also while an engine writes. One thread at a time.
class Reader
{
public:
    /// Gives false to end the visit.
    using Visitor = std::function<bool(Entry &)>;

    /// A model that nothing has been written to is empty, and is not created.
    static Result<Reader> open(const std::string &path);

    /// In the order of folders and names, those of one kind from that place on.
    Result<> list(const Place &from, const Visitor &visit) const;
    /// The best match first.
    Result<> search(const Query &query, const Visitor &visit) const;
    Result<std::optional<Entry>> find(const Place &place) const;
    /// Empty until the entry has been indexed.
    Result<std::optional<Body>> bodyOf(const Place &place) const;

private:
    std::shared_ptr<storage::Database> m_database;
};

} // namespace weir::readmodel
