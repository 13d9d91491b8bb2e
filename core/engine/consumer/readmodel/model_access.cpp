#include "core/engine/consumer/readmodel/model_access.h"

#include "core/engine/consumer/readmodel/questions.h"
#include "core/project/workspace/workspace.h"
#include "core/support/text.h"

#include <QDateTime>
#include <QFileInfo>

namespace weir::readmodel {
namespace {

using team::EngineReport;
using PlaceName = std::tuple<Kind, std::string, std::string>;

PlaceName placeNameOf(const Entry &entry)
{
    return {entry.place.kind, entry.place.folder, entry.place.name};
}

/// Each consumer's step comes from the part that has the newer message.
void mergeEntry(Entry &into, Entry other)
{
    if (other.sent > into.sent)
        std::swap(into, other);
    for (Step &step : other.steps) {
        if (std::ranges::count(into.steps, step.consumer, &Step::consumer) == 0)
            into.steps.push_back(std::move(step));
    }
    if (into.excerpt.empty())
        into.excerpt = std::move(other.excerpt);
}

Timestamp lastWritten(const std::string &database)
{
    std::int64_t latestMs = 0;
    for (const char *suffix : {"", "-wal"}) {
        if (const QFileInfo file(QString::fromStdString(database + suffix)); file.size() > 0)
            latestMs = std::max<std::int64_t>(latestMs, file.lastModified().toMSecsSinceEpoch());
    }
    return fromUnixMs(latestMs);
}

} // namespace

Result<Holders> Holders::among(const team::Crew &crew, const workspace::Workspace &workspace)
{
    Holders holders;
    bool runsHere = false;
    const EngineReport *last = nullptr;
    for (const EngineReport &engine : crew.engines) {
        const bool isRunning = engine.state == EngineReport::State::Running;
        if (engine.outline.consumers.empty())
            continue;
        if (engine.runsFrom(workspace.dataFolder()))
            runsHere = runsHere || isRunning;
        else if (isRunning)
            holders.engines.push_back(engine);
        else if (!last || last->lastHeard < engine.lastHeard)
            last = &engine;
    }
    holders.includesThisFolder = runsHere || holders.engines.empty();
    if (runsHere || !holders.engines.empty() || !last)
        return holders;
    WEIR_ASSIGN(const std::string path, workspace.readModelPath());
    if (lastWritten(path) < last->lastHeard)
        return team::unanswered(fmt::format("No engine answers: the consumers last ran on {}.",
                                            team::describeAbsent(*last)));
    return holders;
}

std::string Holders::origin() const
{
    std::vector<std::string> parts(engines.size());
    std::ranges::transform(engines, parts.begin(), team::describe);
    if (includesThisFolder)
        parts.emplace_back("this data folder");
    return joined(parts, "; and ");
}

JointReader::JointReader(const workspace::Workspace &workspace, Holders holders,
                         const std::stop_token &stop)
    : m_workspace(workspace), m_holders(std::move(holders)),
      m_inquiry(std::make_unique<team::Inquiry>(workspace, stop))
{}

JointReader::~JointReader() = default;

// The part after the last engine is this folder.
Result<json::Node> JointReader::askPart(std::size_t part, const char *verb,
                                        const json::Node &question)
{
    return part < m_holders.engines.size() ? m_inquiry->ask(m_holders.engines[part], verb, question)
                                           : answerAboutDocuments(m_workspace, verb, question);
}

Result<> JointReader::askAll(const char *verb, const json::Node &question, const Merger &merge)
{
    std::vector<EngineReport> &engines = m_holders.engines;
    auto asked = m_inquiry->askAll(engines, verb, question);
    if (!asked && !(m_holders.includesThisFolder && team::isUnanswered(asked.error())))
        return Failure(asked.error());
    std::vector<Result<json::Node>> answers =
        asked ? std::move(*asked)
              : std::vector<Result<json::Node>>(engines.size(), Failure(asked.error()));
    for (std::size_t part = engines.size(); part-- > 0;) {
        if (answers[part])
            continue;
        if (engines.size() == 1 && !m_holders.includesThisFolder)
            return Failure(answers[part].error());
        m_warnings.push_back(fmt::format("The part of {} is missing. {}", engines[part].name(),
                                         answers[part].error().message));
        engines.erase(engines.begin() + std::ptrdiff_t(part));
        answers.erase(answers.begin() + std::ptrdiff_t(part));
    }
    if (m_holders.includesThisFolder)
        answers.push_back(askPart(engines.size(), verb, question));
    for (std::size_t part = 0; part < answers.size(); ++part) {
        WEIR_TRY(answers[part]);
        WEIR_TRY(merge(part, *answers[part]));
    }
    return {};
}

// A list goes on from its last entry, which so comes twice.
Result<std::vector<Entry>> JointReader::pagesFrom(std::size_t part, json::Node answer,
                                                  const Query *query)
{
    for (std::vector<Entry> entries;;) {
        WEIR_ASSIGN(const auto page, team::pageIn<WireEntry>(answer));
        std::ranges::transform(page.items, std::back_inserter(entries), &WireEntry::value);
        if (page.hasMore && entries.size() >= maxEntries)
            m_warnings.push_back(fmt::format("One part has more than {} entries, and the rest are "
                                             "left out. A narrower search finds them.",
                                             grouped(maxEntries)));
        if (!page.hasMore || entries.size() >= maxEntries)
            return entries;
        const Question next =
            query
                ? Question{{}, team::escaped(query->text), query->lastWordIsPrefix, entries.size()}
                : Question{{page.items.back().place}};
        WEIR_ASSIGN(answer, askPart(part, query ? searchVerb : listVerb, json::encode(next)));
    }
}

Result<Gathering> JointReader::list(Kind kind)
{
    std::map<PlaceName, Entry> merged;
    const auto merge = [&](std::size_t part, const json::Node &answer) -> Result<> {
        WEIR_ASSIGN(std::vector<Entry> entries, pagesFrom(part, answer, nullptr));
        for (Entry &entry : entries) {
            Entry &known = merged.try_emplace(placeNameOf(entry), Entry{entry.place}).first->second;
            mergeEntry(known, std::move(entry));
        }
        return {};
    };
    WEIR_TRY(askAll(listVerb, json::encode(Question{{WirePlace::of({kind})}}), merge));
    Gathering all{{}, std::exchange(m_warnings, {})};
    for (auto &[name, entry] : merged)
        all.entries.push_back(std::move(entry));
    return all;
}

Result<Gathering> JointReader::search(const Query &query)
{
    std::multimap<std::size_t, Entry> byRank;
    const auto merge = [&](std::size_t part, const json::Node &answer) -> Result<> {
        WEIR_ASSIGN(std::vector<Entry> entries, pagesFrom(part, answer, &query));
        for (std::size_t rank = 0; rank < entries.size(); ++rank)
            byRank.emplace(rank, std::move(entries[rank]));
        return {};
    };
    const Question question{{}, team::escaped(query.text), query.lastWordIsPrefix};
    WEIR_TRY(askAll(searchVerb, json::encode(question), merge));
    std::set<PlaceName> seen;
    std::vector<Entry> hits;
    for (auto &[rank, entry] : byRank) {
        if (seen.insert(placeNameOf(entry)).second)
            hits.push_back(std::move(entry));
    }
    if (m_holders.engines.size() + (m_holders.includesThisFolder ? 1 : 0) > 1)
        WEIR_TRY(addSteps(hits));
    return Gathering{std::move(hits), std::exchange(m_warnings, {})};
}

// Only the part that indexed a document finds it, and another may have validated it.
Result<> JointReader::addSteps(std::vector<Entry> &entries)
{
    for (std::size_t done = 0; done < entries.size();) {
        Question question;
        for (std::size_t i = done; i < entries.size() && i - done < mostEntriesAtOnce; ++i)
            question.places.push_back(WirePlace::of(entries[i].place));
        question.places.resize(team::fittingQuestion(json::encode(question.places).children));
        std::size_t answered = question.places.size();
        const auto merge = [&](std::size_t, const json::Node &answer) -> Result<> {
            WEIR_ASSIGN(const auto page, team::pageIn<WireEntry>(answer));
            answered = std::min(answered, page.items.size());
            for (std::size_t i = 0; i < answered; ++i)
                mergeEntry(entries[done + i], page.items[i].value());
            return {};
        };
        WEIR_TRY(askAll(findVerb, json::encode(question), merge));
        if (answered == 0)
            return fail(ErrorKind::Refused, "An engine gave an empty answer.");
        done += answered;
    }
    return {};
}

Result<std::optional<Body>> JointReader::bodyOf(const Place &place)
{
    Question question{{WirePlace::of(place)}};
    std::size_t newest = 0;
    json::Node first;
    const auto choose = [&](std::size_t part, const json::Node &piece) -> Result<> {
        if (team::timeOfPiece(piece) > team::timeOfPiece(first)) {
            newest = part;
            first = piece;
        }
        return {};
    };
    WEIR_TRY(askAll(bodyVerb, json::encode(question), choose));
    const auto askForPiece = [&](std::size_t offset) {
        question.offset = offset;
        return askPart(newest, bodyVerb, json::encode(question));
    };
    WEIR_ASSIGN(auto parcel, team::collectParcel(first, askForPiece));
    return parcel ? std::optional(Body{parcel->time, std::move(parcel->bytes)}) : std::nullopt;
}

} // namespace weir::readmodel
