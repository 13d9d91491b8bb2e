#include "core/engine/dedupe/azure_table/key_table.h"
#include "core/support/text.h"

#include <algorithm>
#include <map>
#include <unordered_set>

namespace weir::tablestate {
namespace {

using dedupe::Bodies;
using dedupe::Key;
using dedupe::KeyRecord;
using dedupe::StoredKey;

constexpr std::size_t keysAtOnce = 2000;

QByteArray lowered(const std::string &text)
{
    return QByteArray::fromStdString(text).toLower();
}

/// Each key once.
std::vector<std::vector<Key>> inPieces(const std::vector<Key> &keys)
{
    std::vector<std::vector<Key>> pieces;
    std::unordered_set<Key, dedupe::KeyHash> seen;
    for (const Key &key : keys) {
        if (!seen.insert(key).second)
            continue;
        if (pieces.empty() || pieces.back().size() == keysAtOnce)
            pieces.emplace_back();
        pieces.back().push_back(key);
    }
    return pieces;
}

class TableKeys : public dedupe::KeySource
{
public:
    TableKeys(const Location &location, const std::stop_token &stop) : m_table(location, stop) {}

    Result<std::vector<dedupe::ProcessCount>> processes() override
    {
        std::map<std::string, std::int64_t> byName;
        WEIR_TRY(list({}, [&byName](const KeyRecord &record) { ++byName[record.key.process]; }));
        std::vector<dedupe::ProcessCount> counts;
        counts.reserve(byName.size());
        for (const auto &[process, keys] : byName)
            counts.push_back({process, keys});
        return counts;
    }

    Result<std::vector<KeyRecord>> search(const dedupe::KeyQuery &query) override
    {
        const auto order = [](const Key &key) { return std::tie(key.process, key.id); };
        std::vector<KeyRecord> records;
        WEIR_TRY(
            list(query.process, [&, text = lowered(query.containing)](const KeyRecord &record) {
                if (order(record.key) > order(query.after) && lowered(record.key.id).contains(text))
                    records.push_back(record);
            }));
        std::ranges::sort(records, {}, [&](const KeyRecord &record) { return order(record.key); });
        records.resize(std::min(records.size(), std::size_t(query.limit)));
        return records;
    }

    Result<> forEach(const std::string &process, Bodies bodies,
                     const dedupe::KeyVisitor &visit) override
    {
        return m_table.forEach(process, bodies, visit);
    }

    Result<dedupe::KeyRecords> findAll(const std::vector<Key> &keys) override
    {
        dedupe::KeyRecords records;
        for (const std::vector<Key> &piece : inPieces(keys)) {
            WEIR_ASSIGN(const auto rows, m_table.read(piece, Bodies::Without));
            for (std::size_t i = 0; i < piece.size(); ++i) {
                if (!rows[i].state.isForgotten())
                    records[piece[i]] = KeyRecord::of(piece[i], rows[i].state);
            }
        }
        return records;
    }

    Result<std::optional<std::uint64_t>> seedFor(const std::string &signature) override
    {
        WEIR_ASSIGN(const KeyTable::Settings stored, m_table.settings());
        return !stored.etag.empty() && stored.comparison == signature ? std::optional(stored.seed)
                                                                      : std::nullopt;
    }

    Result<std::optional<dedupe::Evidence>> evidence() override { return m_table.evidence(); }

    Result<std::optional<dedupe::KeptContent>> contentOf(const KeyRecord &record) override
    {
        if (record.bodyRow == 0)
            return std::nullopt;
        WEIR_ASSIGN(auto rows, m_table.read({record.key}, Bodies::With));
        return std::move(rows[0].content);
    }

    Result<std::int64_t> forgetAll(const std::vector<Key> &keys) override
    {
        std::int64_t count = 0;
        for (const std::vector<Key> &piece : inPieces(keys)) {
            std::vector<bool> wasKnown(piece.size());
            WEIR_TRY(m_table.change(piece, {[&wasKnown](std::size_t place, KeyRow &row) {
                                        if (row.state.isForgotten())
                                            return KeyTable::Edit::Nothing;
                                        wasKnown[place] = true;
                                        row = {.state = row.state.forgotten(), .etag = row.etag};
                                        return KeyTable::Edit::Everything;
                                    }}));
            count += std::ranges::count(wasKnown, true);
        }
        return count;
    }

    Result<std::int64_t> forgetProcess(const std::string &process) override
    {
        std::int64_t count = 0;
        std::vector<Key> piece;
        const auto forgetPiece = [&] {
            return forgetAll(std::exchange(piece, {})).map([&](std::int64_t n) { count += n; });
        };
        if (process.empty()) // To `forEach` that would mean all.
            return count;
        WEIR_TRY(m_table.forEach(process, Bodies::Without, [&](const StoredKey &key) -> Result<> {
            piece.push_back(key.record.key);
            return piece.size() < keysAtOnce ? Result<>() : forgetPiece();
        }));
        WEIR_TRY(forgetPiece());
        return count;
    }

private:
    Result<> list(const std::string &process, const std::function<void(const KeyRecord &)> &visit)
    {
        std::int64_t count = 0;
        return m_table.forEach(process, Bodies::Without, [&](const StoredKey &key) -> Result<> {
            if (++count > mostKeysListed)
                return fail(ErrorKind::TooLarge,
                            "The table has more than {}, which is too many to count or search. "
                            "weirctl keys show PROCESS KEY shows one.",
                            counted(mostKeysListed, "key"));
            visit(key.record);
            return {};
        });
    }

    KeyTable m_table;
};

} // namespace

dedupe::KeyBrowser openBrowser(const Location &location, const std::stop_token &stop)
{
    return dedupe::KeyBrowser(std::make_shared<TableKeys>(location, stop));
}

} // namespace weir::tablestate
