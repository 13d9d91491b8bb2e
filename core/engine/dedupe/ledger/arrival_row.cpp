#include "core/engine/dedupe/ledger/arrival_row.h"

#include "core/engine/dedupe/ledger/packing.h"

namespace weir::ledger {

ArrivalRow ArrivalRow::from(const storage::Rows &row)
{
    const std::string state = row.bytes(13);
    return {row.integer(0),
            {.process = row.bytes(1),
             .id = row.bytes(2),
             .first = fromUnixMs(row.integer(3)),
             .last = fromUnixMs(row.integer(4)),
             .sender = row.bytes(5),
             .keyFields = row.bytes(6),
             .isSnapshot = row.integer(7) != 0,
             .size = row.integer(8),
             .added = row.integer(9),
             .changed = row.integer(10),
             .unchanged = row.integer(11),
             .deleted = row.integer(12),
             .fields = unpackFields(row.view(17)),
             .deletions =
                 state.empty() ? std::nullopt : std::optional(dedupe::snapshotStateNamed(state)),
             .gone = row.integer(14),
             .keys = row.integer(15),
             .decidedBy = row.bytes(16)}};
}

ArrivalRow ArrivalRow::named(storage::Database &database, const std::string &process,
                             const std::string &id, Timestamp time)
{
    storage::Rows row =
        database.query("SELECT * FROM arrivals WHERE process = ? AND id = ?", process, id);
    return row.next() ? from(row) : ArrivalRow{0, {process, id, time, time}};
}

void ArrivalRow::save(storage::Database &database)
{
    const std::string state = arrival.deletions ? dedupe::nameOf(*arrival.deletions) : "";
    const std::string fields = packFields(arrival.fields);
    const auto run = [&](const char *sql) {
        database.run(sql, number, arrival.process, arrival.id, toUnixMs(arrival.first),
                     toUnixMs(arrival.last), arrival.sender, arrival.keyFields, arrival.isSnapshot,
                     arrival.size, arrival.added, arrival.changed, arrival.unchanged,
                     arrival.deleted, state, arrival.gone, arrival.keys, arrival.decidedBy,
                     storage::Blob{fields});
    };
    if (number != 0) {
        // It leaves the indexes alone, and so writes one page.
        run(R"(UPDATE arrivals SET last_ms = ?5, sender = ?6, key_fields = ?7, is_snapshot = ?8,
                   size = ?9, added = ?10, changed = ?11, unchanged = ?12, deleted = ?13,
                   deletions = ?14, gone = ?15, keys = ?16, decided_by = ?17, fields = ?18
               WHERE number = ?1)");
        database.run("UPDATE arrivals SET first_ms = ?2 WHERE number = ?1 AND first_ms > ?2",
                     number, toUnixMs(arrival.first));
        return;
    }
    run("INSERT INTO arrivals VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
        "?, ?)");
    number = database.lastRowId();
}

} // namespace weir::ledger
