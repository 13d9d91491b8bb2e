#include "core/operations/deadletters/plan/supersession.h"

#include "core/bus/dialect/broker_fields.h"
#include "core/bus/dialect/places.h"
#include "core/engine/dedupe/keys/stage_state.h"
#include "core/engine/dedupe/output.h"
#include "core/engine/dedupe/stamp.h"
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

} // namespace

bool Supersession::Stage::hasFed(const Message &letter) const
{
    return bodies || stampOn(letter, input);
}

Result<Supersession> Supersession::open(const workspace::Workspace &workspace,
                                        const dialect::Address &queue, const Edit &edit)
{
    Supersession result;
    result.m_edit.properties = edit.properties;
    result.m_whyUnchecked = fmt::format("no dedupe stage of this project feeds {}", queue.entity);
    for (const project::DedupeSettings &stage : workspace.project().dedupeStages) {
        const auto behind = keys::downstreamOf({stage.from}, workspace.project());
        const auto place = behind.find(caseFolded(queue.entity));
        const keys::StageState state{workspace, stage};
        if (place == behind.end() && stage.isShared())
            continue; // A desk without the table's key can still work on other queues.
        WEIR_ASSIGN(dedupe::KeyBrowser keys, state.openBrowser());
        dedupe::Comparison comparison(stage);
        WEIR_ASSIGN(const auto seed, keys.seedFor(comparison.signature()));
        const bool readsTheQueue = equalIgnoringCase(stage.from, queue.entity)
                                   && queue.subQueue == dialect::SubQueue::DeadLetters;
        if (seed)
            result.m_stages.push_back(
                {stage.from, std::move(keys), std::move(comparison), *seed, readsTheQueue,
                 place == behind.end() ? std::nullopt : std::optional(place->second)});
        if (place != behind.end() && !result.m_whyUnchecked.empty())
            result.m_whyUnchecked =
                seed ? ""
                     : fmt::format("{} has no state of the stage {} for this bus and comparison",
                                   stage.isShared() ? "the table" : "this data folder", stage.name);
    }
    return result;
}

std::optional<dedupe::Key> Supersession::keyOf(const Message &letter) const
{
    std::optional<Message> edited;
    if (!m_edit.isEmpty())
        std::ignore = m_edit.applyTo(edited.emplace(letter)); // If that fails, it is not sent.
    auto key = dedupe::keyOf(edited ? *edited : letter);
    return key ? std::optional(std::move(*key)) : std::nullopt;
}

Result<Standing> Supersession::judge(const Stage &stage, const dedupe::KeyRecord &record,
                                     const Message &letter)
{
    const std::optional<Digest> stamped =
        stage.readsTheQueue ? std::nullopt : stampOn(letter, stage.input);
    const Digest digest = stage.comparison.digestOf(letter.body(), stage.seed);
    if (stamped == record.content || digest == record.content)
        return Standing::Current;
    // The stored digest may be from before the comparison changed.
    WEIR_ASSIGN(auto kept, stage.keys.contentOf(record));
    if (kept && stage.comparison.digestOf({std::move(kept->body)}, stage.seed) == digest)
        return Standing::Current;

    // What has passed the stage was its newest content once. Anything else needs its time.
    const bool hasItsBody = stage.bodies == keys::Bodies::Unchanged;
    if (stamped || (hasItsBody && !stage.readsTheQueue && letter.property(dedupe::verdictProperty)))
        return Standing::Superseded;
    const dialect::Position position = dialect::positionOrPlaceOf(letter);
    const bool isOlder = hasItsBody ? position < record.position()
                                    : kept && position.enqueuedMs < toUnixMs(kept->changed);
    return isOlder ? Standing::Superseded : Standing::Unknown;
}

Result<std::vector<Standing>> Supersession::check(const std::vector<const Message *> &letters) const
{
    std::vector<Standing> standings(letters.size(), Standing::Unknown);
    for (const Stage &stage : m_stages) {
        std::vector<dedupe::Key> keys;
        std::vector<std::size_t> places;
        for (std::size_t i = 0; i < letters.size(); ++i) {
            if (auto key = stage.hasFed(*letters[i]) ? keyOf(*letters[i]) : std::nullopt) {
                keys.push_back(std::move(*key));
                places.push_back(i);
            }
        }
        if (keys.empty())
            continue;
        WEIR_ASSIGN(const auto records, stage.keys.findAll(keys));
        for (std::size_t i = 0; i < keys.size(); ++i) {
            Standing &standing = standings[places[i]];
            const auto record = records.find(keys[i]);
            if (record != records.end() && standing != Standing::Current) {
                WEIR_ASSIGN(standing, judge(stage, record->second, *letters[places[i]]));
            }
        }
    }
    return standings;
}

Result<std::vector<Standing>> Supersession::checkAll(const std::vector<Message> &letters) const
{
    std::vector<const Message *> addresses;
    addresses.reserve(letters.size());
    for (const Message &letter : letters)
        addresses.push_back(&letter);
    return check(addresses);
}

Result<std::optional<NewerContent>> Supersession::newerThan(const Message &letter) const
{
    WEIR_ASSIGN(const auto standings, check({&letter}));
    if (standings.front() != Standing::Superseded)
        return std::nullopt;
    for (const Stage &stage : m_stages) {
        WEIR_ASSIGN(const auto record, stage.keys.find(*keyOf(letter)));
        if (!record || !stage.hasFed(letter))
            continue;
        WEIR_ASSIGN(const auto kept, stage.keys.contentOf(*record));
        if (!kept)
            return NewerContent{record->lastSeen};
        return NewerContent{kept->changed, kept->body,
                            stage.comparison.differences(letter.body().bytes, kept->body)};
    }
    return std::nullopt;
}

} // namespace weir::deadletters
