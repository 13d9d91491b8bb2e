#include "core/deadletters/supersession.h"

#include "core/base/text.h"
#include "core/dedupe/output.h"
#include "core/dialect/broker_fields.h"
#include "core/dialect/places.h"
#include "core/keys/stage_state.h"

namespace weir::deadletters {
namespace {

/// The entities that a stage's messages reach with their bodies unchanged, case-folded.
std::set<std::string> entitiesFedBy(const project::DedupeSettings &stage,
                                    const project::Project &project)
{
    std::set<std::string> reached;
    std::vector<std::string> open{stage.from, stage.to};
    while (!open.empty()) {
        const std::string path = std::move(open.back());
        open.pop_back();
        if (path.empty() || !reached.insert(caseFolded(path)).second)
            continue;
        for (const dialect::EntitySettings &entity : project.entities) {
            if (entity.path == path)
                open.insert(open.end(), {entity.forwardTo, entity.forwardDeadLettersTo});
            else if (dialect::topLevelEntity(entity.path) == path)
                open.push_back(entity.path);
        }
        for (const project::ConsumerSettings &consumer : project.consumers) {
            const std::string &handler = consumer.handler.name;
            if (consumer.from == path && (handler == "forward" || handler == "validate"))
                open.push_back(consumer.to);
        }
    }
    return reached;
}

} // namespace

Result<Supersession> Supersession::open(const workspace::Workspace &workspace,
                                        const dialect::Address &queue, const Edit &edit)
{
    Supersession result;
    result.m_edit.properties = edit.properties;
    result.m_whyUnchecked = fmt::format("no dedupe stage of this project feeds {}", queue.entity);
    for (const project::DedupeSettings &stage : workspace.project().dedupeStages) {
        if (!entitiesFedBy(stage, workspace.project()).contains(caseFolded(queue.entity)))
            continue;
        const keys::StageState state{workspace, stage};
        WEIR_ASSIGN(dedupe::KeyBrowser keys, state.openBrowser());
        dedupe::Comparison comparison(stage);
        WEIR_ASSIGN(const auto seed, keys.seedFor(comparison.signature()));
        result.m_whyUnchecked =
            fmt::format("{} has no state of the stage {} for this bus and comparison",
                        stage.isShared() ? "the table" : "this data folder", stage.name);
        if (seed)
            result.m_stages.push_back({std::move(keys), std::move(comparison), *seed,
                                       equalIgnoringCase(stage.from, queue.entity)
                                           && queue.subQueue == dialect::SubQueue::DeadLetters});
    }
    if (!result.m_stages.empty())
        result.m_whyUnchecked.clear();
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
    const Digest digest = stage.comparison.digestOf(letter.body(), stage.seed);
    if (digest == record.content)
        return Standing::Current;
    // The stored digest may be from before the comparison changed.
    WEIR_ASSIGN(auto kept, stage.keys.contentOf(record));
    if (kept && stage.comparison.digestOf({std::move(kept->body)}, stage.seed) == digest)
        return Standing::Current;

    // What has passed the stage was its newest content once. Anything else needs its time.
    if (!stage.readsTheQueue && letter.property(dedupe::verdictProperty))
        return Standing::Superseded;

    return dialect::positionOrPlaceOf(letter) < record.position() ? Standing::Superseded
                                                                  : Standing::Unknown;
}

Result<std::vector<Standing>> Supersession::check(const std::vector<const Message *> &letters) const
{
    std::vector<Standing> standings(letters.size(), Standing::Unknown);
    std::vector<dedupe::Key> keys;
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < letters.size() && !m_stages.empty(); ++i) {
        if (auto key = keyOf(*letters[i])) {
            keys.push_back(std::move(*key));
            places.push_back(i);
        }
    }
    if (keys.empty())
        return standings;
    for (const Stage &stage : m_stages) {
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
        if (!record)
            continue;
        WEIR_ASSIGN(const auto kept, stage.keys.contentOf(*record));
        if (!kept)
            return NewerContent{record->lastSeen};
        return NewerContent{kept->changed, kept->body,
                            stage.comparison.differences(letter.body().bytes, kept->body)};
    }
    return std::nullopt;
}

Result<> Supersession::forget(const std::vector<dedupe::Key> &keys) const
{
    for (const Stage &stage : m_stages)
        WEIR_TRY(stage.keys.forgetAll(keys));
    return {};
}

} // namespace weir::deadletters
