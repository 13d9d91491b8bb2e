#include "core/operations/keys/transfer.h"

#include "core/engine/dedupe/azure_table/table.h"
#include "core/engine/dedupe/comparison.h"
#include "core/operations/keys/key_file.h"
#include "core/support/files/output_file.h"
#include "core/support/text.h"

#include <QDateTime>
#include <algorithm>

namespace weir::keys {
namespace {

using dedupe::StoredKey;

std::size_t hashOf(const dedupe::KeyRecord &record)
{
    return dedupe::KeyHash()(record.key) ^ std::hash<std::string_view>()(record.content.view());
}

/// Gives keys to a store, many at a time.
class Intake
{
public:
    Intake(const Transfer &transfer, std::unique_ptr<dedupe::StateStore> store)
        : m_transfer(transfer), m_comparison(transfer.state.settings), m_store(std::move(store))
    {}

    std::uint64_t seed() const { return m_store->seed(); }
    Digest digestOf(const std::string &body) const { return m_comparison.digestOf({body}, seed()); }

    Result<> add(StoredKey key)
    {
        constexpr std::size_t mostKeys = 5000;
        constexpr std::size_t mostBytes = 16 << 20;
        m_bytes += key.content ? 2 * key.content->body.size() : 0;
        if (key.record.confirmed)
            m_confirmed.push_back(hashOf(key.record));
        m_keys.push_back(std::move(key));
        return m_keys.size() < mostKeys && m_bytes < mostBytes ? Result<>() : flush();
    }

    Result<> flush()
    {
        WEIR_TRY(unlessStopped(m_transfer.stop));
        WEIR_ASSIGN(const std::int64_t taken, m_store->adopt(m_keys));
        report.imported += taken;
        report.kept += std::ssize(m_keys) - taken;
        m_keys.clear();
        m_bytes = 0;
        m_transfer.progress(report.imported + report.kept);
        return {};
    }

    Result<bool> isNewerThan(const dedupe::Evidence &evidence)
    {
        WEIR_ASSIGN(const dedupe::Evidence own, m_store->evidence());
        return own.includes(evidence) && !evidence.includes(own);
    }

    /// After its keys. It speaks for those alone, so no other stays confirmed.
    Result<> adopt(const dedupe::Evidence &evidence)
    {
        std::ranges::sort(m_confirmed);
        std::vector<dedupe::Key> others;
        WEIR_ASSIGN(const dedupe::KeyBrowser own, m_transfer.state.openBrowser(m_transfer.stop));
        WEIR_TRY(own.forEach({}, dedupe::Bodies::Without, [&](const StoredKey &key) {
            if (key.record.confirmed
                && !std::ranges::binary_search(m_confirmed, hashOf(key.record)))
                others.push_back(key.record.key);
            return unlessStopped(m_transfer.stop);
        }));
        WEIR_TRY(m_store->withdraw(others));
        return m_store->judge({}, &evidence);
    }

    ImportReport report;

private:
    const Transfer &m_transfer;
    dedupe::Comparison m_comparison;
    std::unique_ptr<dedupe::StateStore> m_store;
    std::vector<StoredKey> m_keys;
    std::size_t m_bytes = 0;
    std::vector<std::size_t> m_confirmed;
};

} // namespace

Result<std::int64_t> Transfer::exportTo(const std::string &path) const
{
    WEIR_ASSIGN(const bus::Endpoint bus, state.workspace.endpoint());
    WEIR_ASSIGN(const dedupe::KeyBrowser browser, state.openBrowser(stop));
    KeyFileHeader header{
        bus.identity(), state.settings.name, dedupe::Comparison(state.settings).signature(),
        std::nullopt,   state.storeName(),   now()};
    WEIR_ASSIGN(header.seed, browser.seedFor(header.comparison));
    WEIR_ASSIGN(header.evidence, browser.evidence()); // First, so that the keys are no older.

    WEIR_ASSIGN(const auto file, files::OutputFile::create(path));
    file->write(lineOf(header));
    std::int64_t count = 0;
    WEIR_TRY(browser.forEach({}, dedupe::Bodies::With, [&](const StoredKey &key) {
        file->write(lineOf(key));
        if (++count % 1000 == 0)
            progress(count);
        return unlessStopped(stop);
    }));
    if (count == 0) // Most likely the wrong bus or account, and the file may be a good export.
        return fail(ErrorKind::NotFound,
                    "The stage {} has no keys on {} in {}, so nothing was written.", header.stage,
                    header.bus, header.store);
    file->write(lastLine(count));
    WEIR_TRY(file->finish());
    return count;
}

Result<ImportReport> Transfer::importFrom(const std::string &path, Foreign foreign) const
{
    WEIR_TRY(state.workspace.checkWritable());
    std::int64_t withoutBody = 0;
    WEIR_ASSIGN(const KeyFileHeader header, readKeyFile(path, [&](const StoredKey &key) {
                    withoutBody += key.content || key.record.isDeleted() ? 0 : 1;
                    return unlessStopped(stop);
                }));
    WEIR_ASSIGN(const bus::Endpoint bus, state.workspace.endpoint());
    const bool isOwn =
        header.bus == bus.identity() && caseFolded(header.stage) == caseFolded(state.settings.name);
    if (!isOwn && foreign == Foreign::Refuse)
        return fail(ErrorKind::BadInput,
                    "These keys are from the stage {} on {}, and this is {} on {}. They would hold "
                    "back content that this stage's backend may never have had. If it has, add "
                    "--from-elsewhere.",
                    oneLine(header.stage, 200), oneLine(header.bus, 200), state.settings.name,
                    bus.identity());

    if (isOwn)
        WEIR_TRY(state.checkCanFollow(header.store, header.exported));

    const auto refuseHashes = [withoutBody](const char *reason) {
        return fail(ErrorKind::BadInput,
                    "The file has no body for {}, and its hashes do not suit this stage: {}.",
                    counted(withoutBody, "key"), reason);
    };
    const bool comparesAlike =
        header.seed && header.comparison == dedupe::Comparison(state.settings).signature();
    if (!comparesAlike && withoutBody > 0)
        return refuseHashes("they were made with another 'compare' or 'ignore'");
    WEIR_ASSIGN(auto store, state.openStore(comparesAlike ? header.seed : std::nullopt));
    Intake intake(*this, std::move(store));
    const bool digestsFit = comparesAlike && header.seed == intake.seed();
    if (!digestsFit && withoutBody > 0)
        return refuseHashes("it has keys of its own, hashed in another way. Forget them first");

    WEIR_ASSIGN(const bool isOutdated, isOwn &&header.evidence
                                           ? intake.isNewerThan(*header.evidence)
                                           : Result<bool>(false));
    WEIR_TRY(readKeyFile(path, [&](StoredKey key) {
        key.record.confirmed = key.record.confirmed && !isOutdated;
        if (!digestsFit && key.content && !key.record.isDeleted())
            key.record.content = intake.digestOf(key.content->body);
        if (!isOwn) { // Its positions could make this stage's backlog look stale.
            key.record.lastSeen = {};
            key.record.sequence = 0;
        }
        return intake.add(std::move(key));
    }));
    WEIR_TRY(intake.flush());
    if (isOwn && header.evidence && !isOutdated)
        WEIR_TRY(intake.adopt(*header.evidence));
    if (isOwn)
        WEIR_TRY(state.markAsCurrent());
    return intake.report;
}

Result<ImportReport> Transfer::seedFrom(const std::string &table,
                                        const std::string &connectionVariable) const
{
    WEIR_TRY(state.workspace.checkWritable());
    WEIR_TRY(project::checkTableName(table));
    WEIR_ASSIGN(auto account, tables::Account::fromEnvironment(connectionVariable));
    WEIR_ASSIGN(const bus::Endpoint bus, state.workspace.endpoint());
    WEIR_ASSIGN(auto store, state.openStore());
    Intake intake(*this, std::move(store));

    const auto take = [&intake](const tables::Entity &row) -> Result<> {
        const dedupe::Key key{row["PartitionKey"].text, row["RowKey"].text};
        const json::Node &body = row["JsonText"];
        if (key.process.empty() || key.id.empty() || body.kind != json::Node::Kind::String) {
            ++intake.report.unusable;
            return {};
        }
        const auto written =
            QDateTime::fromString(QString::fromStdString(row["Timestamp"].text), Qt::ISODate);
        // It has no position, so that no message that waits now can be stale.
        return intake.add(
            {{.key = key, .confirmed = true, .content = intake.digestOf(body.text)},
             dedupe::KeptContent{
                 written.isValid() ? fromUnixMs(written.toMSecsSinceEpoch()) : now(), body.text}});
    };
    WEIR_TRY(tables::Table(std::move(account), table, stop, bus.way())
                 .query({}, "PartitionKey,RowKey,Timestamp,JsonText", take));
    WEIR_TRY(intake.flush());
    if (intake.report.unusable > 0 && intake.report.imported + intake.report.kept == 0)
        return fail(ErrorKind::BadInput, "No row of the table {} has a body in JsonText.", table);
    return intake.report;
}

} // namespace weir::keys
