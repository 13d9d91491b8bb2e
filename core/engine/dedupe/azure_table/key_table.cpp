#include "core/engine/dedupe/azure_table/key_table.h"

#include "core/support/text.h"

#include <map>

namespace weir::tablestate {
namespace {

using dedupe::Bodies;
using dedupe::Key;
using tables::Entity;

constexpr int formatVersion = 1;
constexpr std::size_t mostRemembered = 200'000;
constexpr int mostTries = 10;

std::string columnsFor(Bodies bodies)
{
    return bodies == Bodies::With ? "" : KeyRow::stateColumns;
}

dedupe::Snapshot snapshotIn(const Entity &entity)
{
    return dedupe::Snapshot::fromJson(json::parse(entity["Json"].text).value_or(json::Node()));
}

} // namespace

KeyTable::KeyTable(const Location &location, const std::stop_token &stop)
    : m_table(location.account, location.table, stop, location.way), m_scope(location),
      m_bus(location.bus), m_mayWrite(location.mayWrite)
{}

Result<KeyTable::Settings> KeyTable::settings()
{
    WEIR_ASSIGN(const auto found, m_table.read({m_scope.settingsAddress()}));
    if (!found[0])
        return Settings();
    const Entity &entity = *found[0];
    if (entity["Format"].text != std::to_string(formatVersion))
        return fail(ErrorKind::Storage,
                    "The dedupe state in the table {} was written by a newer Weir. It was left "
                    "untouched; upgrade Weir to use it.",
                    m_table.name());
    if (entity["Bus"].text != m_bus)
        return fail(ErrorKind::Refused,
                    "The table {} has this stage's keys for the bus {}, and this is {}. All "
                    "engines must give a bus the same host name; another bus needs another table.",
                    m_table.name(), oneLine(entity["Bus"].text, 200), m_bus);
    return Settings{entity["Signature"].text,
                    QByteArray::fromStdString(entity["Seed"].text).toULongLong(),
                    entity["odata.etag"].text};
}

Result<bool> KeyTable::save(const Settings &settings)
{
    WEIR_TRY(m_mayWrite);
    if (settings.etag.empty()) {
        // A signature for one table cannot create it, and need not.
        const Result<> created = m_table.create();
        if (!created && created.error().kind != ErrorKind::Denied)
            return Failure(created.error());
    }
    WEIR_ASSIGN(const std::string etag, write(m_scope.settingsAddress(),
                                              Entity::object()
                                                  .add("Format", formatVersion)
                                                  .add("Bus", m_bus)
                                                  .add("Signature", settings.comparison)
                                                  .add("Seed", std::to_string(settings.seed)),
                                              settings.etag));
    return !etag.empty();
}

Result<std::string> KeyTable::write(const tables::Address &address, Entity entity,
                                    const std::string &etag)
{
    entity.add("PartitionKey", address.partition).add("RowKey", address.row);
    tables::Transaction transaction;
    transaction.add({address, json::compact(entity), etag});
    WEIR_ASSIGN(const auto etags, m_table.submit({transaction}));
    return etags[0].empty() ? std::string() : etags[0][0];
}

Result<std::optional<dedupe::Evidence>> KeyTable::evidence()
{
    WEIR_ASSIGN(const auto found, m_table.read({m_scope.evidenceAddress()}));
    m_evidenceEtag = found[0] ? (*found[0])["odata.etag"].text : "";
    if (!found[0])
        return std::nullopt;
    return m_evidence = dedupe::Evidence::fromJson(
               json::parse((*found[0])["Json"].text).value_or(json::Node()));
}

Result<> KeyTable::save(const dedupe::Evidence &own)
{
    WEIR_TRY(m_mayWrite);
    for (int tries = 0; tries < mostTries * mostTries; ++tries) {
        dedupe::Evidence all = own;
        all.merge(m_evidence);
        for (const auto &partition : all.accountedFor.partitions())
            all.accountedFor.add(partition.second);
        const std::string text = json::compact(all.toJson());
        if (!m_evidenceEtag.empty() && text == json::compact(m_evidence.toJson()))
            return {};
        WEIR_ASSIGN(m_evidenceEtag, write(m_scope.evidenceAddress(),
                                          Entity::object().add("Json", text), m_evidenceEtag));
        if (!m_evidenceEtag.empty()) {
            m_evidence = std::move(all);
            return {};
        }
        WEIR_TRY(evidence());
    }
    return fail(ErrorKind::Transient, "Somebody else keeps changing this stage's evidence in {}.",
                m_table.name());
}

Result<std::vector<dedupe::Snapshot>> KeyTable::snapshots()
{
    std::vector<dedupe::Snapshot> all;
    WEIR_TRY(m_table.query(m_scope.filterForSnapshots(), {}, [&all](const Entity &entity) {
        all.push_back(snapshotIn(entity));
        return Result<>();
    }));
    return all;
}

Result<dedupe::Snapshot> KeyTable::editSnapshot(const std::string &process,
                                                const std::function<void(dedupe::Snapshot &)> &edit)
{
    WEIR_TRY(m_mayWrite);
    const tables::Address address = m_scope.snapshotAddress(process);
    for (int tries = 0; tries < mostTries * mostTries; ++tries) {
        WEIR_ASSIGN(const auto found, m_table.read({address}));
        const dedupe::Snapshot before =
            found[0] ? snapshotIn(*found[0]) : dedupe::Snapshot{process};
        dedupe::Snapshot snapshot = before;
        edit(snapshot);
        if (snapshot == before)
            return snapshot;
        WEIR_ASSIGN(const std::string etag,
                    write(address, Entity::object().add("Json", json::compact(snapshot.toJson())),
                          found[0] ? (*found[0])["odata.etag"].text : ""));
        if (!etag.empty())
            return snapshot;
    }
    return fail(ErrorKind::Transient, "Somebody else keeps changing this stage's snapshot in {}.",
                m_table.name());
}

Result<> KeyTable::forEachState(const std::string &process,
                                const dedupe::StateStore::StateVisitor &visit)
{
    return m_table.query(m_scope.filterFor(process), KeyRow::stateColumns,
                         [&](const Entity &entity) {
                             visit(KeyRow::keyOf(entity).id, KeyRow::of(entity).state);
                             return Result<>();
                         });
}

Result<std::vector<KeyRow>> KeyTable::read(const std::vector<Key> &keys, Bodies bodies)
{
    std::vector<tables::Address> addresses;
    addresses.reserve(keys.size());
    for (const Key &key : keys)
        addresses.push_back(m_scope.addressOf(key));
    WEIR_ASSIGN(const auto entities, m_table.read(addresses, columnsFor(bodies)));
    std::vector<KeyRow> rows;
    rows.reserve(keys.size());
    for (const std::optional<Entity> &entity : entities)
        rows.push_back(entity ? KeyRow::of(*entity) : KeyRow());
    return rows;
}

Result<> KeyTable::forEach(const std::string &process, Bodies bodies,
                           const dedupe::KeyVisitor &visit)
{
    WEIR_ASSIGN(const Settings stored, settings());
    if (stored.etag.empty())
        return {};
    return m_table.query(m_scope.filterFor(process), columnsFor(bodies), [&](const Entity &entity) {
        KeyRow row = KeyRow::of(entity);
        return visit(
            {dedupe::KeyRecord::of(KeyRow::keyOf(entity), row.state), std::move(row.content)});
    });
}

Result<> KeyTable::change(const std::vector<Key> &keys, const Editor &editor)
{
    WEIR_TRY(m_mayWrite);
    std::vector<Work> open;
    for (std::size_t place = 0; place < keys.size(); ++place) {
        auto known = m_written.extract(keys[place]);
        open.push_back({place, &keys[place], known ? std::move(known.mapped()) : KeyRow()});
    }
    if (m_written.size() > mostRemembered)
        m_written.clear();
    for (int tries = 0; !open.empty(); ++tries) {
        if (tries == mostTries)
            return fail(ErrorKind::Transient,
                        "Somebody else keeps changing this stage's keys in the table {}.",
                        m_table.name());
        WEIR_ASSIGN(open, tryToChange(std::move(open), editor));
    }
    return {};
}

Result<> KeyTable::refresh(std::vector<Work> &all, Bodies bodies,
                           const std::function<bool(const Work &)> &isWanted)
{
    std::vector<Work *> wanted;
    std::vector<Key> keys;
    for (Work &work : all) {
        if (isWanted(work)) {
            wanted.push_back(&work);
            keys.push_back(*work.key);
        }
    }
    WEIR_ASSIGN(auto rows, read(keys, bodies));
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        wanted[i]->row = std::move(rows[i]);
        wanted[i]->isFresh = true;
    }
    return {};
}

Result<std::vector<KeyTable::Work>> KeyTable::tryToChange(std::vector<Work> all,
                                                          const Editor &editor)
{
    WEIR_TRY(refresh(all, Bodies::Without, [](const Work &work) { return work.row.etag.empty(); }));
    WEIR_TRY(refresh(all, Bodies::With, [&editor](const Work &work) {
        return editor.needsBodies && editor.needsBodies(work.place, work.row);
    }));

    std::vector<Work> again;
    std::vector<tables::Transaction> transactions;
    std::vector<std::vector<Work *>> members;
    std::map<std::string, std::size_t> newestOfPartition;
    for (Work &work : all) {
        const Edit edit = editor.edit(work.place, work.row);
        if (edit == Edit::Nothing) {
            if (!work.isFresh)
                again.push_back({work.place, work.key});
            continue;
        }
        if (edit == Edit::State)
            work.row.content.reset();
        const tables::Address address = m_scope.addressOf(*work.key);
        tables::Write write{address, work.row.toJson(*work.key, address), work.row.etag,
                            edit == Edit::State};
        const auto [newest, isFirst] = newestOfPartition.try_emplace(address.partition);
        if (isFirst || !transactions[newest->second].hasRoomFor(write)) {
            newest->second = transactions.size();
            transactions.emplace_back();
            members.emplace_back();
        }
        transactions[newest->second].add(std::move(write));
        members[newest->second].push_back(&work);
    }

    WEIR_ASSIGN(const auto etags, m_table.submit(transactions));
    for (std::size_t group = 0; group < members.size(); ++group) {
        for (std::size_t i = 0; i < members[group].size(); ++i) {
            const Work &work = *members[group][i];
            if (etags[group].empty())
                again.push_back({work.place, work.key});
            else
                m_written[*work.key] = {work.row.state, work.row.session, {}, etags[group][i]};
        }
    }
    return again;
}

} // namespace weir::tablestate
