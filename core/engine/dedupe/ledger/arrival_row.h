#pragma once

#include "core/engine/dedupe/ledger/ledger.h"
#include "core/support/storage/database.h"

namespace weir::ledger {

/// An arrival in the state file. Its statements belong inside a transaction.
struct ArrivalRow
{
    std::int64_t number = 0; ///< 0 until it is saved.
    Arrival arrival;

    /// From `SELECT * FROM arrivals`.
    static ArrivalRow from(const storage::Rows &row);
    /// A new one, of that time, if the file lacks it.
    static ArrivalRow named(storage::Database &database, const std::string &process,
                            const std::string &id, Timestamp time);
    void save(storage::Database &database);
};

} // namespace weir::ledger
