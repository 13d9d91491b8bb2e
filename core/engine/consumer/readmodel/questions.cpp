#include "core/engine/consumer/readmodel/questions.h"

#include "core/project/workspace/workspace.h"
#include "core/support/text.h"

namespace weir::readmodel {

WirePlace WirePlace::of(const Place &place)
{
    return {place.kind == Kind::Record, team::escaped(place.folder), team::escaped(place.name)};
}

Place WirePlace::value() const
{
    return {isRecord ? Kind::Record : Kind::Document, team::unescaped(folder),
            team::unescaped(name)};
}

WireEntry WireEntry::of(const Entry &entry)
{
    constexpr std::size_t longestText = 4000;
    WireEntry wire{WirePlace::of(entry.place),
                   toUnixMs(entry.sent),
                   {},
                   team::escaped(shortened(entry.excerpt, longestText))};
    for (const Step &step : entry.steps)
        wire.steps.push_back({team::escaped(step.consumer), step.validates, int(step.state),
                              team::escaped(shortened(step.detail, longestText))});
    return wire;
}

Entry WireEntry::value() const
{
    Entry entry{place.value(), team::timeFrom(sentMs), {}, team::unescaped(excerpt)};
    for (const WireStep &step : steps)
        entry.steps.push_back({oneLine(team::unescaped(step.consumer), 500), step.validates,
                               StepState(std::clamp(step.state, 0, int(StepState::Waiting))),
                               team::unescaped(step.detail)});
    return entry;
}

Result<json::Node> answerAboutDocuments(const workspace::Workspace &workspace,
                                        const std::string &verb, const json::Node &arguments)
{
    WEIR_ASSIGN(const Question question, json::decode<Question>(arguments));
    if (question.places.size() > mostEntriesAtOnce)
        return fail(ErrorKind::BadInput, "A request may name up to {} places.", mostEntriesAtOnce);
    WEIR_ASSIGN(const Reader reader, workspace.readModelPath().and_then(Reader::open));
    const Place first = question.places.empty() ? Place() : question.places.front().value();
    if (verb == bodyVerb) {
        WEIR_ASSIGN(std::optional<Body> body, reader.bodyOf(first));
        return body ? team::pieceOf(team::Parcel{body->sent, std::move(body->bytes)},
                                    question.offset)
                    : team::pieceOf({}, 0);
    }

    std::vector<WireEntry> page;
    std::size_t toSkip = std::min(question.offset, 20 * mostEntriesAtOnce);
    const auto take = [&](const Entry &entry) {
        if (toSkip > 0)
            --toSkip;
        else
            page.push_back(WireEntry::of(entry));
        return page.size() < mostEntriesAtOnce;
    };
    if (verb == listVerb) {
        WEIR_TRY(reader.list(first, take));
    } else if (verb == searchVerb) {
        WEIR_TRY(reader.search({team::unescaped(question.text), question.lastWordIsPrefix}, take));
    } else if (verb == findVerb) {
        for (const WirePlace &place : question.places) {
            WEIR_ASSIGN(const std::optional<Entry> entry, reader.find(place.value()));
            page.push_back(WireEntry::of(entry.value_or(Entry())));
        }
    } else {
        return fail(ErrorKind::Refused, "It does not know the request '{}'.", oneLine(verb, 80));
    }
    return team::packPage(json::encode(page), page.size() == mostEntriesAtOnce);
}

} // namespace weir::readmodel
