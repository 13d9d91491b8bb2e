#include "core/engine/dedupe/keys/key_wire.h"
#include "core/engine/dedupe/keys/remote_keys.h"
#include "core/engine/dedupe/keys/stage_state.h"

namespace weir::keys {
namespace {

/// Each answer takes little time, since the engine's claims wait for it.
struct KeyAnswers
{
    const project::DedupeSettings &settings;
    const dedupe::KeyBrowser &browser;
    const wire::Question &question;
    std::vector<dedupe::Key> keys;

    dedupe::Key after() const { return question.after.value_or(wire::Key()).value(); }
    std::size_t offset() const { return std::max<std::int64_t>(question.number, 0); }

    Result<json::Node> processes() const
    {
        WEIR_ASSIGN(const auto all, browser.processes());
        std::vector<wire::Process> page;
        for (std::size_t i = offset(); i < all.size() && page.size() < wire::mostKeys; ++i)
            page.push_back({team::escaped(all[i].process), all[i].keys});
        return team::packPage(json::encode(page), offset() + page.size() < all.size());
    }

    Result<json::Node> search() const
    {
        const auto limit = int(std::clamp<std::int64_t>(question.number, 1, wire::mostKeys));
        WEIR_ASSIGN(const auto records,
                    browser.search({team::unescaped(question.process),
                                    team::unescaped(question.containing), after(), limit}));
        std::vector<wire::Record> page(records.size());
        std::ranges::transform(records, page.begin(), wire::Record::of);
        return team::packPage(json::encode(page), std::ssize(page) == limit);
    }

    Result<json::Node> find() const
    {
        WEIR_ASSIGN(const dedupe::KeyRecords records, browser.findAll(keys));
        std::vector<wire::Record> page;
        page.reserve(keys.size());
        for (const dedupe::Key &key : keys)
            page.push_back(
                wire::Record::of(records.contains(key) ? records.at(key) : dedupe::KeyRecord()));
        return team::packPage(json::encode(page), false);
    }

    Result<json::Node> kept() const
    {
        const dedupe::Comparison comparison(settings);
        WEIR_ASSIGN(const auto seed, browser.seedFor(comparison.signature()));
        WEIR_ASSIGN(const dedupe::KeyRecords records, browser.findAll(keys));
        const auto deadline = SteadyClock::now() + std::chrono::seconds(2);
        std::vector<wire::Kept> page;
        for (const dedupe::Key &key : keys) {
            if (!page.empty() && SteadyClock::now() > deadline)
                break;
            wire::Kept &item = page.emplace_back();
            if (!seed || !records.contains(key))
                continue;
            WEIR_ASSIGN(const auto one,
                        browser.digestsOfKept({records.at(key)}, comparison, *seed));
            if (const std::optional<dedupe::KeptDigest> &found = one.front())
                item = {toUnixMs(found->changed), toBase64(found->digest.view())};
        }
        return team::packPage(json::encode(page), false);
    }

    Result<json::Node> seed() const
    {
        WEIR_ASSIGN(const auto value, browser.seedFor(question.signature));
        return json::encode(wire::Seed{value});
    }

    Result<json::Node> content() const
    {
        WEIR_ASSIGN(const auto record, browser.find(keys.empty() ? dedupe::Key() : keys.front()));
        std::optional<dedupe::KeptContent> bodies;
        if (record) {
            WEIR_ASSIGN(bodies, browser.contentOf(*record));
        }
        if (!bodies)
            return team::pieceOf({}, 0);
        return team::pieceOf(
            team::Parcel{bodies->changed, bodies->body + bodies->previous.value_or(""),
                         bodies->previous ? std::optional(bodies->body.size()) : std::nullopt},
            offset());
    }

    Result<json::Node> forget() const
    {
        WEIR_ASSIGN(const std::int64_t count, browser.forgetAll(keys));
        return json::encode(wire::Forgotten{std::uint32_t(count)});
    }

    Result<json::Node> forgetProcess() const
    {
        const int limit = settings.isShared() ? wire::mostKeys / 4 : 10 * wire::mostKeys;
        if (question.process.empty()) // To a search that would mean all.
            return json::encode(wire::Forgotten());
        WEIR_ASSIGN(const auto records,
                    browser.search({team::unescaped(question.process), {}, after(), limit}));
        std::vector<dedupe::Key> piece(records.size());
        std::ranges::transform(records, piece.begin(), &dedupe::KeyRecord::key);
        WEIR_ASSIGN(const std::int64_t count, browser.forgetAll(piece));
        wire::Forgotten answer{std::uint32_t(count)};
        if (std::ssize(piece) == limit)
            answer.last = wire::Key::of(piece.back());
        return json::encode(answer);
    }
};

} // namespace

Result<json::Node> answerAboutKeys(const workspace::Workspace &workspace, const std::string &verb,
                                   const json::Node &arguments, const std::stop_token &stop)
{
    static const std::map<std::string, Result<json::Node> (KeyAnswers::*)() const> verbs{
        {wire::processesVerb, &KeyAnswers::processes},
        {wire::searchVerb, &KeyAnswers::search},
        {wire::findVerb, &KeyAnswers::find},
        {wire::keptVerb, &KeyAnswers::kept},
        {wire::seedVerb, &KeyAnswers::seed},
        {wire::contentVerb, &KeyAnswers::content},
        {wire::forgetVerb, &KeyAnswers::forget},
        {wire::forgetProcessVerb, &KeyAnswers::forgetProcess}};
    if (!verbs.contains(verb))
        return fail(ErrorKind::Refused, "It does not know the request '{}'.", oneLine(verb, 80));
    WEIR_ASSIGN(const auto question, json::decode<wire::Question>(arguments));
    if (question.keys.size() > wire::mostKeys)
        return fail(ErrorKind::BadInput, "A request may name up to {} keys.", wire::mostKeys);
    const std::vector<project::DedupeSettings> &stages = workspace.project().dedupeStages;
    const auto stage = std::ranges::find(stages, question.stage, &project::DedupeSettings::name);
    if (stage == stages.end())
        return fail(ErrorKind::NotFound, "It has no dedupe stage '{}'.",
                    oneLine(question.stage, 80));
    WEIR_ASSIGN(const dedupe::KeyBrowser browser, StageState{workspace, *stage}.openBrowser(stop));
    KeyAnswers answers{*stage, browser, question, std::vector<dedupe::Key>(question.keys.size())};
    std::ranges::transform(question.keys, answers.keys.begin(), &wire::Key::value);
    return (answers.*verbs.at(verb))();
}

} // namespace weir::keys
