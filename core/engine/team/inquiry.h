#pragma once

#include "core/engine/team/requests.h"
#include "core/support/json/decode.h"
#include "core/support/json/encode.h"

#include <span>

// Questions about an engine's state, and answers that are too large for one note.
namespace weir::team {

/// The state is at an engine that does not answer, or that cannot be asked.
Failure unanswered(const std::string &why);
bool isUnanswered(const Error &error);

/// A desk's line to the engines. Owned by one worker thread, and each call blocks.
class Inquiry
{
public:
    Inquiry(const workspace::Workspace &workspace, const std::stop_token &stop)
        : m_workspace(workspace), m_channel(workspace, stop)
    {}

    /// An answer for each engine, in their order.
    Result<std::vector<Result<json::Node>>> askAll(const std::vector<EngineReport> &engines,
                                                   const std::string &verb,
                                                   const json::Node &arguments);
    Result<json::Node> ask(const EngineReport &engine, const std::string &verb,
                           const json::Node &arguments);

private:
    const workspace::Workspace &m_workspace;
    Channel m_channel;
};

/// Any bytes as text that JSON can carry.
std::string escaped(const std::string &bytes);
std::string unescaped(const std::string &text);
/// Of any number, one that can be shown.
Timestamp timeFrom(std::int64_t unixMs);

/// How many of the items, from the first, fit a question: at least one.
std::size_t fittingQuestion(std::span<const json::Node> items);

/// The first items of a list, as many as fit a note when packed.
template<typename Item>
struct Page
{
    std::vector<Item> items;
    bool hasMore = false;
};

Result<json::Node> packPage(json::Node items, bool hasMore);
/// Gives the array.
Result<json::Node> unpackPage(const json::Node &answer);

template<typename Item>
Result<Page<Item>> pageIn(const json::Node &answer)
{
    WEIR_ASSIGN(auto items, unpackPage(answer).and_then(json::decode<std::vector<Item>>));
    const bool hasMore = !items.empty() && answer["more"].text == "true";
    return Page<Item>{std::move(items), hasMore};
}

/// A body and what belongs to it. It travels in pieces.
struct Parcel
{
    static constexpr std::size_t maxBytes = 8 << 20;

    Timestamp time;
    std::string bytes;
    std::optional<std::size_t> split; ///< Where a second body begins.
};

Result<json::Node> pieceOf(const std::optional<Parcel> &parcel, std::size_t offset);
/// Of the parcel that a piece is from; empty if there is none.
std::optional<Timestamp> timeOfPiece(const json::Node &piece);
Result<std::optional<Parcel>>
collectParcel(const json::Node &firstPiece,
              const std::function<Result<json::Node>(std::size_t offset)> &askForPiece);

} // namespace weir::team
