#include "core/engine/team/inquiry.h"

#include "core/message/bodies/gzip.h"
#include "core/project/workspace/workspace.h"
#include "core/support/digest.h"
#include "core/support/text.h"

#include <QByteArray>

namespace weir::team {
namespace {

constexpr const char *unansweredCondition = "weir:unanswered";
/// In base 64 it leaves a note room for its envelope.
constexpr std::size_t bytesPerNote = 128 << 10;

struct WirePiece
{
    std::int64_t timeMs = 0;
    std::size_t size = 0;
    std::optional<std::size_t> split;
    std::string digest;
    std::string bytes;

    template<typename Fields>
    void read(Fields &field)
    {
        field("time_ms", timeMs);
        field("size", size);
        field("split", split);
        field("digest", digest);
        field("bytes", bytes);
    }
};

Failure tooLargeForAParcel(std::size_t size)
{
    return fail(ErrorKind::TooLarge, "The content has {}, and a desk can fetch up to {} MiB.",
                counted(std::int64_t(size), "byte"), Parcel::maxBytes >> 20);
}

} // namespace

Failure unanswered(const std::string &why)
{
    return Failure(Error{ErrorKind::Refused, why, unansweredCondition});
}

bool isUnanswered(const Error &error)
{
    return error.condition == unansweredCondition;
}

Result<std::vector<Result<json::Node>>> Inquiry::askAll(const std::vector<EngineReport> &engines,
                                                        const std::string &verb,
                                                        const json::Node &arguments)
{
    if (engines.empty())
        return {};
    if (m_workspace.isReadOnly())
        return unanswered(fmt::format("The state is at the engine {}. A read-only profile sends "
                                      "nothing, so it cannot ask.",
                                      engines.front().name()));
    auto answers = team::ask(m_channel, engines, verb, arguments);
    if (!answers && isUnavailable(answers.error()))
        return unanswered(fmt::format("The state is at the engine {}, which cannot be asked. {}",
                                      engines.front().name(), answers.error().message));
    WEIR_TRY(answers);
    for (Result<json::Node> &answer : *answers) {
        if (!answer && answer.error().kind == ErrorKind::Transient)
            answer = unanswered("No engine answers: " + answer.error().message);
    }
    return answers;
}

Result<json::Node> Inquiry::ask(const EngineReport &engine, const std::string &verb,
                                const json::Node &arguments)
{
    WEIR_ASSIGN(auto answers, askAll({engine}, verb, arguments));
    return std::move(answers.front());
}

std::string escaped(const std::string &bytes)
{
    return QByteArray::fromStdString(bytes).toPercentEncoding(" /:,'").toStdString();
}

std::string unescaped(const std::string &text)
{
    return QByteArray::fromPercentEncoding(QByteArray::fromStdString(text)).toStdString();
}

Timestamp timeFrom(std::int64_t unixMs)
{
    return fromUnixMs(std::clamp<std::int64_t>(unixMs, 0, INT64_MAX >> 16));
}

// A request holds its arguments as text, where each quotation mark takes a second byte.
std::size_t fittingQuestion(std::span<const json::Node> items)
{
    std::size_t count = 0;
    for (std::size_t bytes = 0; count < items.size(); ++count) {
        const std::string text = json::compact(items[count]);
        bytes += text.size() + std::ranges::count(text, '"') + 1;
        if (count > 0 && bytes > bytesPerNote)
            break;
    }
    return count;
}

Result<json::Node> packPage(json::Node items, bool hasMore)
{
    for (;; hasMore = true) {
        const std::string text = json::compact(items);
        const std::string packed = bodies::gzip(text);
        if (packed.size() <= bytesPerNote && text.size() <= bodies::maxInflatedBytes / 2)
            return json::Node::object()
                .add("gzip", toBase64(packed))
                .add("more", json::Node::boolean(hasMore));
        if (items.children.size() < 2)
            return fail(ErrorKind::TooLarge, "One item alone is too large for an answer.");
        items.children.resize(items.children.size() / 2);
    }
}

Result<json::Node> unpackPage(const json::Node &answer)
{
    WEIR_ASSIGN(const std::string text,
                bodies::gunzip(fromBase64(answer["gzip"].text).value_or("")));
    return json::parse(text);
}

Result<json::Node> pieceOf(const std::optional<Parcel> &parcel, std::size_t offset)
{
    if (!parcel)
        return json::Node::object();
    const std::string_view bytes = parcel->bytes;
    if (bytes.size() > Parcel::maxBytes)
        return tooLargeForAParcel(bytes.size());
    return json::encode(WirePiece{
        toUnixMs(parcel->time), bytes.size(), parcel->split, toHex(Digest::of(bytes).view()),
        toBase64(bytes.substr(std::min(offset, bytes.size()), bytesPerNote))});
}

std::optional<Timestamp> timeOfPiece(const json::Node &piece)
{
    const Result<WirePiece> wire = json::decode<WirePiece>(piece);
    return wire ? std::optional(timeFrom(wire->timeMs)) : std::nullopt;
}

Result<std::optional<Parcel>>
collectParcel(const json::Node &firstPiece,
              const std::function<Result<json::Node>(std::size_t offset)> &askForPiece)
{
    if (firstPiece.children.empty())
        return std::nullopt;
    WEIR_ASSIGN(const WirePiece first, json::decode<WirePiece>(firstPiece));
    if (first.size > Parcel::maxBytes)
        return tooLargeForAParcel(first.size);
    Parcel parcel{timeFrom(first.timeMs), fromBase64(first.bytes).value_or(""), first.split};
    while (parcel.bytes.size() < first.size) {
        WEIR_ASSIGN(const json::Node next, askForPiece(parcel.bytes.size()));
        const std::string bytes = fromBase64(next["bytes"].text).value_or("");
        if (next["digest"].text != first.digest || bytes.empty())
            break;
        parcel.bytes += bytes;
    }
    if (toHex(Digest::of(parcel.bytes).view()) != first.digest
        || parcel.split.value_or(0) > parcel.bytes.size())
        return fail(ErrorKind::Transient, "The content changed while it was read. Try again.");
    return parcel;
}

} // namespace weir::team
