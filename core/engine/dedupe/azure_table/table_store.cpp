#include "core/engine/dedupe/azure_table/key_table.h"

#include <algorithm>
#include <unordered_set>

namespace weir::tablestate {
namespace {

using dedupe::Case;
using dedupe::Verdict;
using Edit = KeyTable::Edit;

/// Each key once, with its items in their order.
template<typename Item>
struct ByKey
{
    std::vector<dedupe::Key> keys;
    std::vector<std::vector<Item *>> items;
    std::unordered_map<dedupe::Key, std::size_t, dedupe::KeyHash> places;

    void add(const dedupe::Key &key, Item &item)
    {
        const auto [place, isNew] = places.try_emplace(key, keys.size());
        if (isNew) {
            keys.push_back(key);
            items.emplace_back();
        }
        items[place->second].push_back(&item);
    }
};

class TableStore : public dedupe::StateStore
{
public:
    // It takes no stop token: batches that are under way at a stop are to be finished.
    TableStore(const Location &location, Options options)
        : m_table(location, {}), m_options(std::move(options))
    {}

    Result<> agreeOnSeed()
    {
        for (int tries = 0; tries < 10; ++tries) {
            WEIR_ASSIGN(const KeyTable::Settings stored, m_table.settings());
            const bool isSame = !stored.etag.empty() && stored.comparison == m_options.comparison;
            m_seed = stored.seed + (isSame ? 0 : 1);
            if (m_options.seedIfEmpty && m_options.seedIfEmpty != m_seed && isEmpty())
                m_seed = *m_options.seedIfEmpty;
            if (isSame && m_seed == stored.seed)
                return {};
            WEIR_ASSIGN(const bool saved,
                        m_table.save({m_options.comparison, m_seed, stored.etag}));
            if (saved)
                return {};
        }
        return fail(ErrorKind::Transient, "The stage's settings in its table cannot be saved.");
    }

    std::uint64_t seed() const override { return m_seed; }

    Result<dedupe::Evidence> evidence() override
    {
        WEIR_ASSIGN(std::optional<dedupe::Evidence> saved, m_table.evidence());
        if (saved)
            return std::move(*saved);
        dedupe::Evidence ofKeys;
        WEIR_TRY(m_table.forEach({}, dedupe::Bodies::Without, [&](const dedupe::StoredKey &key) {
            ofKeys.cover(key.record.position());
            return Result<>();
        }));
        return ofKeys;
    }

    Result<> judge(std::span<Case> batch, const dedupe::Evidence *evidence) override
    {
        ByKey<Case> cases;
        for (Case &current : batch)
            cases.add(current.key, current);
        const auto needsBodies = [&](std::size_t place, const KeyRow &row) {
            return m_options.keepBodies && row.state.bodyRow != 0
                   && std::ranges::any_of(cases.items[place], [&row](const Case *current) {
                          return current->deletes || current->content != row.state.content;
                      });
        };
        const auto edit = [&](std::size_t place, KeyRow &row) {
            return judgeKey(cases.items[place], row);
        };
        WEIR_TRY(m_table.change(cases.keys, {edit, needsBodies}));
        if (m_options.afterJudging)
            WEIR_TRY(m_options.afterJudging(batch, nullptr));
        return evidence ? m_table.save(*evidence) : Result<>();
    }

    // Another engine may have judged the key since, and its change is not ours to confirm.
    Result<> confirm(std::span<const Case> batch) override
    {
        ByKey<const Case> cases;
        for (const Case &done : batch) {
            const bool followsChange =
                done.verdict == Verdict::Duplicate && cases.places.contains(done.key);
            if (done.confirms || followsChange)
                cases.add(done.key, done);
        }
        return m_table.change(cases.keys, {[&](std::size_t place, KeyRow &row) {
                                  const Case &last = *cases.items[place].back();
                                  if (row.state.position != last.position
                                      || row.state.content != last.content
                                      || std::exchange(row.state.confirmed, true))
                                      return Edit::Nothing;
                                  row.state.isFirst = false;
                                  return Edit::State;
                              }});
    }

    Result<> withdraw(std::span<const dedupe::Key> keys) override
    {
        const std::unordered_set<dedupe::Key, dedupe::KeyHash> each(keys.begin(), keys.end());
        return m_table.change({each.begin(), each.end()},
                              {[](std::size_t, KeyRow &row) { return unconfirm(row); }});
    }

    Result<> withdrawAll() override
    {
        constexpr std::size_t keysPerWrite = 2000;
        std::vector<dedupe::Key> piece;
        WEIR_TRY(m_table.forEach({}, dedupe::Bodies::Without, [&](const dedupe::StoredKey &key) {
            if (key.record.confirmed)
                piece.push_back(key.record.key);
            return piece.size() < keysPerWrite ? Result<>() : withdraw(std::exchange(piece, {}));
        }));
        return withdraw(piece);
    }

    Result<std::int64_t> adopt(std::span<const dedupe::StoredKey> keys) override
    {
        ByKey<const dedupe::StoredKey> offers;
        for (const dedupe::StoredKey &key : keys)
            offers.add(key.record.key, key);
        std::vector<bool> taken(offers.keys.size());
        const auto edit = [&](std::size_t place, KeyRow &row) {
            Edit made = Edit::Nothing;
            for (const dedupe::StoredKey *offer : offers.items[place])
                made = std::max(made, consider(*offer, row));
            taken[place] = made == Edit::Everything;
            return made;
        };
        WEIR_TRY(m_table.change(offers.keys, {edit}));
        return std::ranges::count(taken, true);
    }

    Result<std::vector<dedupe::Snapshot>> snapshots() override { return m_table.snapshots(); }

    Result<dedupe::Snapshot>
    editSnapshot(const std::string &process,
                 const std::function<void(dedupe::Snapshot &)> &edit) override
    {
        return m_table.editSnapshot(process, edit);
    }

    Result<> forEachKey(const std::string &process, const StateVisitor &visit) override
    {
        return m_table.forEachState(process, visit);
    }

    Result<std::vector<std::string>> envelopesOf(const std::vector<dedupe::Key> &keys) override
    {
        WEIR_ASSIGN(const std::vector<KeyRow> rows, m_table.read(keys, dedupe::Bodies::With));
        std::vector<std::string> envelopes;
        envelopes.reserve(rows.size());
        for (const KeyRow &row : rows)
            envelopes.push_back(row.envelope.value_or(""));
        return envelopes;
    }

private:
    Edit consider(const dedupe::StoredKey &offer, KeyRow &row) const
    {
        if (offer.supersedes(row.state)) {
            const dedupe::KeyRecord &record = offer.record;
            row = {.state = {record.position(), record.content, record.confirmed},
                   .etag = row.etag};
            row.keep(m_options.keepBodies ? offer.content : std::nullopt);
            return Edit::Everything;
        }
        return offer.castsDoubtOn(row.state) ? unconfirm(row) : Edit::Nothing;
    }

    static Edit unconfirm(KeyRow &row)
    {
        if (!std::exchange(row.state.confirmed, false))
            return Edit::Nothing;
        row.session.clear(); // No change is under way.
        return Edit::State;
    }

    // That session's owner may yet commit its change, and that must not land after ours.
    bool isChangingElsewhere(const KeyRow &row, const std::string &session) const
    {
        return !row.state.confirmed && !row.state.isForgotten() && !row.session.empty()
               && row.session != session && row.age() < m_options.longestChange;
    }

    bool isEmpty()
    {
        const auto stopAtFirst = [](const auto &) { return fail(ErrorKind::Cancelled, "A key."); };
        return m_table.forEach({}, dedupe::Bodies::Without, stopAtFirst).has_value();
    }

    Edit judgeKey(const std::vector<Case *> &cases, KeyRow &row) const
    {
        Edit edit = Edit::Nothing;
        bool forwarded = false;
        for (Case *current : cases) {
            dedupe::KeyState state = row.state;
            current->previousBody.reset();
            current->judgeAgainst(state, forwarded);
            if (current->verdict == Verdict::Stale)
                continue;
            if (!forwarded && isChangingElsewhere(row, current->session)) {
                current->verdict = Verdict::DeadLettered;
                current->confirms = false;
                current->news = Case::News::Nothing;
                continue;
            }
            const dedupe::KeyState before = std::exchange(row.state, state);
            const bool contentIsNew = before.content != state.content && !current->deletes;
            if (auto envelope = current->envelopeAfter(before))
                row.envelope = std::move(envelope);
            if (current->deletes && row.content)
                current->previousBody = row.content->body;
            row.session = current->session;
            forwarded = forwarded || goesOutAsChanged(current->verdict);
            edit = std::max(edit, contentIsNew ? Edit::Everything : Edit::State);
            if (contentIsNew)
                keepBody(*current, row);
        }
        return edit;
    }

    void keepBody(Case &change, KeyRow &row) const
    {
        if (!m_options.keepBodies)
            return row.keep({});
        if (row.content)
            change.previousBody = std::move(row.content->body);
        row.keep(dedupe::KeptContent{fromUnixMs(change.position.enqueuedMs), change.body,
                                     change.previousBody});
    }

    KeyTable m_table;
    Options m_options;
    std::uint64_t m_seed = 0;
};

} // namespace

Result<std::unique_ptr<dedupe::StateStore>> openStore(const Location &location,
                                                      const dedupe::StateStore::Options &options)
{
    auto store = std::make_unique<TableStore>(location, options);
    WEIR_TRY(store->agreeOnSeed());
    return store;
}

} // namespace weir::tablestate
