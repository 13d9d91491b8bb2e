#pragma once

#include "core/engine/consumer/readmodel/reader.h"
#include "core/engine/team/inquiry.h"

// The format of the questions about a read model. A member that a later release adds must be
// optional.
namespace weir::readmodel {

constexpr const char *listVerb = "documents.list";
constexpr const char *searchVerb = "documents.search";
constexpr const char *findVerb = "documents.find";
constexpr const char *bodyVerb = "documents.body";

/// In one question or one answer.
constexpr std::size_t mostEntriesAtOnce = 5000;

struct WirePlace
{
    bool isRecord = false;
    std::string folder;
    std::string name;

    static WirePlace of(const Place &place);
    Place value() const;

    template<typename Fields>
    void read(Fields &field)
    {
        field("record", isRecord);
        field("folder", folder);
        field("name", name);
    }
};

struct WireStep
{
    std::string consumer;
    bool validates = false;
    int state = 0;
    std::string detail;

    template<typename Fields>
    void read(Fields &field)
    {
        field("consumer", consumer);
        field("validates", validates);
        field("state", state);
        field("detail", detail);
    }
};

/// A place that is not known has no steps.
struct WireEntry
{
    WirePlace place;
    std::int64_t sentMs = 0;
    std::vector<WireStep> steps;
    std::string excerpt;

    static WireEntry of(const Entry &entry);
    Entry value() const;

    template<typename Fields>
    void read(Fields &field)
    {
        field("place", place);
        field("sent_ms", sentMs);
        field("steps", steps);
        field("excerpt", excerpt);
    }
};

/// Each verb reads the members that it needs.
struct Question
{
    std::vector<WirePlace> places; ///< For a list, where it begins.
    std::string text;
    bool lastWordIsPrefix = false;
    std::size_t offset = 0;

    template<typename Fields>
    void read(Fields &field)
    {
        field("places", places);
        field("text", text);
        field("prefix", lastWordIsPrefix);
        field("offset", offset);
    }
};

/// From the workspace's own read model. The arguments are untrusted.
Result<json::Node> answerAboutDocuments(const workspace::Workspace &workspace,
                                        const std::string &verb, const json::Node &arguments);

} // namespace weir::readmodel
