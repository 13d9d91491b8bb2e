#pragma once

#include "core/engine/consumer/readmodel/reader.h"
#include "core/engine/team/crew.h"

namespace weir::team {
class Inquiry;
}

namespace weir::readmodel {

/// Who has the read model, seen from a desk. Each data folder that runs consumers has a part.
struct Holders
{
    std::vector<team::EngineReport> engines; ///< They run from other folders.
    bool includesThisFolder = true;

    /// Fails as `team::unanswered` if no engine runs consumers, and another has done so since this
    /// folder. It waits on the disk.
    static Result<Holders> among(const team::Crew &crew, const workspace::Workspace &workspace);
    /// "this data folder", or the engines.
    std::string origin() const;
};

/// What several parts have, each place once.
struct Gathering
{
    std::vector<Entry> entries;
    std::vector<std::string> warnings; ///< On what is missing.
};

/// Reads all parts as one. A part that does not answer is a warning, unless none does. Owned by one
/// worker thread, and each call blocks.
class JointReader
{
public:
    /// Of each part, in a list or a search.
    static constexpr std::size_t maxEntries = 100'000;

    JointReader(const workspace::Workspace &workspace, Holders holders,
                const std::stop_token &stop);
    ~JointReader();

    /// In the order of folders and names.
    Result<Gathering> list(Kind kind);
    /// The best matches of each part first.
    Result<Gathering> search(const Query &query);
    /// The newest that any part has.
    Result<std::optional<Body>> bodyOf(const Place &place);

private:
    using Merger = std::function<Result<>(std::size_t part, const json::Node &answer)>;

    Result<json::Node> askPart(std::size_t part, const char *verb, const json::Node &question);
    Result<> askAll(const char *verb, const json::Node &question, const Merger &merge);
    Result<std::vector<Entry>> pagesFrom(std::size_t part, json::Node answer, const Query *query);
    Result<> addSteps(std::vector<Entry> &entries);

    const workspace::Workspace &m_workspace;
    Holders m_holders; ///< An engine that has failed once is not waited for again.
    std::unique_ptr<team::Inquiry> m_inquiry;
    std::vector<std::string> m_warnings;
};

} // namespace weir::readmodel
