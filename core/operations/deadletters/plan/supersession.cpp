#include "core/operations/deadletters/plan/supersession.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/places.h"
#include "core/engine/dedupe/feed_mark.h"
#include "core/engine/dedupe/output.h"
#include "core/engine/dedupe/stamp.h"
#include "core/engine/team/inquiry.h"
#include "core/project/workspace/workspace.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::deadletters {

namespace {

std::optional<Digest> stampOn(const Message &letter, const std::string &input)
{
    for (const dedupe::Stamp &stamp : dedupe::stampsOf(letter)) {
        if (equalIgnoringCase(stamp.input, input))
            return stamp.content;
    }
    return std::nullopt;
}

std::optional<keys::Bodies> wayBetween(const std::string &input, const std::string &entity,
                                       const project::Project &project)
{
    const auto behind = keys::downstreamOf({input}, project);
    const auto place = behind.find(caseFolded(entity));
    return place == behind.end() ? std::nullopt : std::optional(place->second);
}

std::string lackOfState(const keys::KeyAccess &state)
{
    return fmt::format("{} has no state of the stage {} for this bus and comparison",
                       state.engine ? state.engine->name() : state.origin(), state.settings.name);
}

} // namespace

bool Supersession::Stage::hasFed(const Message &letter) const
{
    return bodies || stampOn(letter, state.settings.from);
}

Supersession::Supersession(const workspace::Workspace &workspace, dialect::Address queue,
                           const Edit &edit, std::stop_token stop, Asking asking)
    : m_workspace(&workspace), m_queue(std::move(queue)), m_edit{.properties = edit.properties},
      m_stop(std::move(stop)), m_asking(asking)
{}

Result<> Supersession::findStages(bool looksForEngines)
{
    team::Crew crew;
    if (looksForEngines) {
        const std::chrono::seconds maxAge(m_asking == Asking::Nobody          ? 60
                                          : m_asking == Asking::RecentEngines ? 10
                                                                              : 0);
        Result<team::Crew> seen = team::lookAtCrew(*m_workspace, m_stop, maxAge);
        if (m_asking != Asking::Nobody)
            WEIR_TRY(seen);
        crew = std::move(seen).value_or(team::Crew());
    }
    m_stages.clear();
    m_whyNoState = fmt::format("no dedupe stage of this project feeds {}", m_queue.entity);
    for (const project::DedupeSettings &settings : keys::stagesInSight(*m_workspace, crew)) {
        WEIR_ASSIGN(Stage stage, reach(settings, crew));
        if (stage.bodies && !m_whyNoState.empty())
            m_whyNoState = stage.seed ? "" : lackOfState(stage.state);
        // The demo says nothing about somebody else's queues.
        const bool isOnlyTheDemo =
            !m_workspace->checkProjectChosen() && !crew.outline().deduped.contains(settings.from);
        if (stage.seed || (crew.hasLogs && !isOnlyTheDemo))
            m_stages.push_back(std::move(stage));
    }
    m_hasStages = true;
    m_hasLooked = looksForEngines;
    m_hasLogs = crew.hasLogs;
    return {};
}

Result<Supersession::Stage> Supersession::reach(const project::DedupeSettings &settings,
                                                const team::Crew &crew) const
{
    Stage stage{{settings},
                dedupe::Comparison(settings),
                equalIgnoringCase(settings.from, m_queue.entity)
                    && m_queue.subQueue == dialect::SubQueue::DeadLetters,
                std::max(wayBetween(settings.from, m_queue.entity, m_workspace->project()),
                         wayBetween(settings.from, m_queue.entity, crew.outline()))};
    if (!stage.bodies && settings.isShared() && !crew.hasLogs)
        return stage; // A desk without the table's key can still work on other queues.
    Result<keys::KeyAccess> state = keys::reachKeys(*m_workspace, crew, settings, m_stop);
    if (!state && !crew.hasLogs)
        return Failure(state.error());
    if (!state) {
        stage.whyOutOfReach = state.error().message;
        return stage;
    }
    stage.state = std::move(*state);
    stage.comparison = dedupe::Comparison(stage.state.settings);
    if (stage.state.predatesHistory) {
        stage.whyOutOfReach =
            fmt::format("No engine answers, and this data folder's state of the stage {} is so old "
                        "that another may have run it since.",
                        settings.name);
    } else if (!stage.state.engine) {
        WEIR_ASSIGN(stage.seed, stage.state.browser.seedFor(stage.comparison.signature()));
        if (!stage.seed)
            stage.whyOutOfReach =
                fmt::format("No engine answers, and {}.", lackOfState(stage.state));
    } else if (m_asking == Asking::Nobody) {
        stage.whyOutOfReach = fmt::format("The state is at {}.", stage.state.origin());
    }
    return stage;
}

std::optional<dedupe::Key> Supersession::keyOf(const Message &letter) const
{
    std::optional<Message> edited;
    if (!m_edit.isEmpty())
        std::ignore = m_edit.applyTo(edited.emplace(letter)); // If that fails, it is not sent.
    auto key = dedupe::keyOf(edited ? *edited : letter);
    return key ? std::optional(std::move(*key)) : std::nullopt;
}

Result<> Supersession::judge(Stage &stage, const std::vector<Asked> &letters)
{
    const dedupe::KeyBrowser &browser = stage.state.browser;
    if (!stage.seed) {
        WEIR_ASSIGN(stage.seed, browser.seedFor(stage.comparison.signature()));
    }
    if (!stage.seed)
        return team::unanswered(fmt::format("The engine {}.", lackOfState(stage.state)));
    std::vector<dedupe::Key> keys(letters.size());
    std::ranges::transform(letters, keys.begin(), &Asked::key);
    WEIR_ASSIGN(const dedupe::KeyRecords known, browser.findAll(keys));

    const auto stampOf = [&stage](const Message &letter) {
        return stage.readsTheQueue ? std::nullopt : stampOn(letter, stage.state.settings.from);
    };
    std::vector<std::pair<const Asked *, Digest>> differing;
    std::vector<dedupe::KeyRecord> records;
    for (const Asked &asked : letters) {
        const auto record = known.find(asked.key);
        if (record == known.end() || *asked.standing == Standing::Current)
            continue;
        const Digest digest = dedupe::isDeletion(*asked.letter)
                                  ? dedupe::deletedContent()
                                  : stage.comparison.digestOf(asked.letter->body(), *stage.seed);
        if (stampOf(*asked.letter) == record->second.content || digest == record->second.content) {
            *asked.standing = Standing::Current;
            continue;
        }
        differing.emplace_back(&asked, digest);
        records.push_back(record->second);
    }

    // The stored digest may be from before the comparison changed.
    WEIR_ASSIGN(const auto kept, browser.digestsOfKept(records, stage.comparison, *stage.seed));
    const bool hasItsBody = stage.bodies == keys::Bodies::Unchanged;
    for (std::size_t i = 0; i < differing.size(); ++i) {
        const auto &[asked, digest] = differing[i];
        const Message &letter = *asked->letter;
        // What has passed the stage was its newest content once. Anything else needs its time.
        const bool hasPassed =
            stampOf(letter)
            || (hasItsBody && !stage.readsTheQueue && letter.property(dedupe::verdictProperty));
        const dialect::Position position = dialect::positionOrPlaceOf(letter);
        const bool isOlder = hasItsBody || records[i].isDeleted()
                                 ? position < records[i].position()
                                 : kept[i] && position.enqueuedMs < toUnixMs(kept[i]->changed);
        if (kept[i] && kept[i]->digest == digest && !records[i].isDeleted())
            *asked->standing = Standing::Current;
        else if (hasPassed || isOlder)
            *asked->standing = Standing::Superseded;
    }
    return {};
}

void Supersession::leaveUnchecked(const Asked &letter, const std::string &why)
{
    if (*letter.standing != Standing::Unknown)
        return;
    *letter.standing = Standing::Unchecked;
    m_whyUnchecked = why;
}

// An engine that has failed to answer once is not waited for again.
Result<> Supersession::checkAt(Stage &stage, const std::vector<Asked> &letters)
{
    if (stage.whyOutOfReach.empty()) {
        Result<> judged = judge(stage, letters);
        if (judged && stage.state.engine) {
            m_enginesAsked.insert(stage.state.engine->name());
            m_whyNoState.clear();
        }
        for (const Asked &letter :
             judged &&m_hasLogs ? std::span(letters) : std::span<const Asked>()) {
            if (!stage.readsTheQueue && stampOn(*letter.letter, stage.state.settings.from))
                leaveUnchecked(letter,
                               fmt::format("The stage {} has no record of their keys. It has "
                                           "forgotten them, or another engine ran it then.",
                                           stage.state.settings.name));
        }
        if (judged || !stage.state.engine || mayPass(judged.error())
            || judged.error().kind == ErrorKind::Cancelled)
            return judged;
        stage.whyOutOfReach = judged.error().message;
    }
    for (const Asked &letter : letters)
        leaveUnchecked(letter, stage.whyOutOfReach);
    return {};
}

Result<std::vector<Standing>> Supersession::check(const std::vector<const Message *> &letters)
{
    std::vector<Standing> standings(letters.size(), Standing::Unknown);
    if (!m_workspace)
        return standings;
    std::vector<Asked> keyed;
    for (std::size_t i = 0; i < letters.size(); ++i) {
        if (std::optional<dedupe::Key> key = keyOf(*letters[i]))
            keyed.push_back({letters[i], std::move(*key), &standings[i]});
    }
    if (!m_hasStages || (!m_hasLooked && !keyed.empty()))
        WEIR_TRY(findStages(!keyed.empty()));

    for (Stage &stage : m_stages) {
        std::vector<Asked> fed;
        std::ranges::copy_if(keyed, std::back_inserter(fed),
                             [&stage](const Asked &asked) { return stage.hasFed(*asked.letter); });
        if (!fed.empty())
            WEIR_TRY(checkAt(stage, fed));
    }
    for (const Asked &asked : m_hasLogs ? std::span(keyed) : std::span<Asked>()) {
        for (const dedupe::Stamp &stamp : dedupe::stampsOf(*asked.letter)) {
            if (std::ranges::none_of(m_stages, [&stamp](const Stage &stage) {
                    return equalIgnoringCase(stage.state.settings.from, stamp.input);
                }))
                leaveUnchecked(asked,
                               fmt::format("No engine answers: none runs the stage that reads {}.",
                                           oneLine(stamp.input, 300)));
        }
    }
    return standings;
}

Result<std::vector<Standing>> Supersession::checkAll(const std::vector<Message> &letters)
{
    std::vector<const Message *> addresses;
    addresses.reserve(letters.size());
    for (const Message &letter : letters)
        addresses.push_back(&letter);
    return check(addresses);
}

Result<std::optional<NewerContent>> Supersession::newerThan(const Message &letter)
{
    WEIR_ASSIGN(const auto standings, check({&letter}));
    if (standings.front() != Standing::Superseded)
        return std::nullopt;
    for (const Stage &stage : m_stages) {
        if (!stage.whyOutOfReach.empty() || !stage.hasFed(letter))
            continue;
        WEIR_ASSIGN(const auto record, stage.state.browser.find(*keyOf(letter)));
        if (!record)
            continue;
        if (record->isDeleted())
            return NewerContent{.seen = record->lastSeen, .isDeleted = true};
        WEIR_ASSIGN(const auto kept, stage.state.browser.contentOf(*record));
        if (!kept)
            return NewerContent{record->lastSeen};
        return NewerContent{kept->changed, kept->body,
                            stage.comparison.differences(letter.body().bytes, kept->body)};
    }
    return std::nullopt;
}

} // namespace weir::deadletters
