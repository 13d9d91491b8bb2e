#include "core/engine/dedupe/keys/remote_keys.h"

#include "core/engine/dedupe/keys/key_wire.h"

namespace weir::keys {
namespace {

class RemoteKeys : public dedupe::KeySource
{
public:
    RemoteKeys(const workspace::Workspace &workspace, team::EngineReport engine, std::string stage,
               const std::stop_token &stop)
        : m_inquiry(workspace, stop), m_engine(std::move(engine)), m_stage(std::move(stage))
    {}

    Result<std::vector<dedupe::ProcessCount>> processes() override
    {
        constexpr std::size_t mostProcesses = 100'000;
        std::vector<dedupe::ProcessCount> counts;
        for (bool hasMore = true; hasMore && counts.size() < mostProcesses;) {
            WEIR_ASSIGN(const auto page, ask(wire::processesVerb, {.number = std::ssize(counts)})
                                             .and_then(team::pageIn<wire::Process>));
            for (const wire::Process &process : page.items)
                counts.push_back({team::unescaped(process.name),
                                  std::clamp<std::int64_t>(process.keys, 0, UINT32_MAX)});
            hasMore = page.hasMore;
        }
        return counts;
    }

    Result<std::vector<dedupe::KeyRecord>> search(const dedupe::KeyQuery &query) override
    {
        std::vector<dedupe::KeyRecord> records;
        for (bool hasMore = true; hasMore && std::ssize(records) < query.limit;) {
            const wire::Question question{
                .process = team::escaped(query.process),
                .containing = team::escaped(query.containing),
                .after = wire::Key::of(records.empty() ? query.after : records.back().key),
                .number = query.limit - std::ssize(records)};
            WEIR_ASSIGN(const auto page,
                        ask(wire::searchVerb, question).and_then(team::pageIn<wire::Record>));
            std::ranges::transform(page.items, std::back_inserter(records), &wire::Record::value);
            hasMore = page.hasMore;
        }
        return records;
    }

    Result<> forEach(const std::string &process, dedupe::Bodies bodies,
                     const dedupe::KeyVisitor &visit) override
    {
        if (bodies == dedupe::Bodies::With)
            return onlyAtTheEngine();
        for (dedupe::KeyQuery query{.process = process, .limit = wire::mostKeys};;) {
            WEIR_ASSIGN(const auto records, search(query));
            for (const dedupe::KeyRecord &record : records)
                WEIR_TRY(visit({record}));
            if (std::ssize(records) < query.limit)
                return {};
            query.after = records.back().key;
        }
    }

    Result<dedupe::KeyRecords> findAll(const std::vector<dedupe::Key> &keys) override
    {
        WEIR_ASSIGN(const auto answers, askAboutEach<wire::Record>(wire::findVerb, keys));
        dedupe::KeyRecords records;
        for (std::size_t i = 0; i < keys.size(); ++i) {
            if (dedupe::KeyRecord record = answers[i].value(); record.content != Digest())
                records[keys[i]] = std::move(record);
        }
        return records;
    }

    Result<std::optional<std::uint64_t>> seedFor(const std::string &signature) override
    {
        WEIR_ASSIGN(
            const wire::Seed seed,
            ask(wire::seedVerb, {.signature = signature}).and_then(json::decode<wire::Seed>));
        return seed.value;
    }

    Result<std::optional<dedupe::Evidence>> evidence() override { return onlyAtTheEngine(); }

    Result<std::optional<dedupe::KeptContent>> contentOf(const dedupe::KeyRecord &record) override
    {
        const auto askForPiece = [&](std::size_t offset) {
            return ask(wire::contentVerb,
                       {.keys = {wire::Key::of(record.key)}, .number = std::int64_t(offset)});
        };
        WEIR_ASSIGN(const json::Node first, askForPiece(0));
        WEIR_ASSIGN(const auto parcel, team::collectParcel(first, askForPiece));
        if (!parcel)
            return std::nullopt;
        if (!parcel->split)
            return dedupe::KeptContent{parcel->time, parcel->bytes};
        return dedupe::KeptContent{parcel->time, parcel->bytes.substr(0, *parcel->split),
                                   parcel->bytes.substr(*parcel->split)};
    }

    // The engine compares as its stage does, and so no body has to travel.
    Result<dedupe::KeptDigests> digestsOfKept(const std::vector<dedupe::KeyRecord> &records,
                                              const dedupe::Comparison &, std::uint64_t) override
    {
        std::vector<dedupe::Key> keys(records.size());
        std::ranges::transform(records, keys.begin(), &dedupe::KeyRecord::key);
        WEIR_ASSIGN(const auto answers, askAboutEach<wire::Kept>(wire::keptVerb, keys));
        dedupe::KeptDigests digests(keys.size());
        for (std::size_t i = 0; i < keys.size(); ++i) {
            if (const std::optional<std::string> &digest = answers[i].digest)
                digests[i] = {team::timeFrom(answers[i].changedMs), wire::digestFrom(*digest)};
        }
        return digests;
    }

    Result<std::int64_t> forgetAll(const std::vector<dedupe::Key> &keys) override
    {
        std::int64_t count = 0;
        for (std::size_t done = 0; done < keys.size();) {
            const wire::Question question = aboutKeys(std::span(keys).subspan(done));
            WEIR_ASSIGN(const wire::Forgotten answer,
                        ask(wire::forgetVerb, question).and_then(json::decode<wire::Forgotten>));
            count += answer.count;
            done += question.keys.size();
        }
        return count;
    }

    Result<std::int64_t> forgetProcess(const std::string &process) override
    {
        wire::Question question{.process = team::escaped(process)};
        for (std::int64_t count = 0;;) {
            WEIR_ASSIGN(
                const wire::Forgotten answer,
                ask(wire::forgetProcessVerb, question).and_then(json::decode<wire::Forgotten>));
            count += answer.count;
            if (!answer.last)
                return count;
            question.after = answer.last;
        }
    }

private:
    Failure onlyAtTheEngine() const
    {
        return fail(ErrorKind::Refused, "That can only be done at the engine {}.", m_engine.name());
    }

    Result<json::Node> ask(const char *verb, wire::Question question)
    {
        question.stage = m_stage;
        return m_inquiry.ask(m_engine, verb, json::encode(question));
    }

    /// As many of the first as fit.
    static wire::Question aboutKeys(std::span<const dedupe::Key> keys)
    {
        wire::Question question;
        for (std::size_t i = 0; i < keys.size() && i < wire::mostKeys; ++i)
            question.keys.push_back(wire::Key::of(keys[i]));
        question.keys.resize(team::fittingQuestion(json::encode(question.keys).children));
        return question;
    }

    template<typename Item>
    Result<std::vector<Item>> askAboutEach(const char *verb, std::span<const dedupe::Key> keys)
    {
        std::vector<Item> items;
        while (items.size() < keys.size()) {
            WEIR_ASSIGN(
                auto page,
                ask(verb, aboutKeys(keys.subspan(items.size()))).and_then(team::pageIn<Item>));
            if (page.items.empty())
                return fail(ErrorKind::Refused, "{} gave an empty answer.", m_engine.name());
            std::ranges::move(page.items, std::back_inserter(items));
        }
        return items;
    }

    team::Inquiry m_inquiry;
    team::EngineReport m_engine;
    std::string m_stage;
};

} // namespace

dedupe::KeyBrowser browserAt(const workspace::Workspace &workspace,
                             const team::EngineReport &engine, const std::string &stage,
                             const std::stop_token &stop)
{
    return dedupe::KeyBrowser(std::make_shared<RemoteKeys>(workspace, engine, stage, stop));
}

} // namespace weir::keys
