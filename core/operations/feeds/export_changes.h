#pragma once

#include "core/engine/dedupe/ledger/ledger.h"

namespace weir::feeds {

/// Writes JSON Lines, or if the name ends in .csv a row for each changed value. Gives the number of
/// entries. The file takes an older one's place only once it is whole.
Result<std::int64_t> exportChanges(ledger::Reader &reader, ledger::Query query,
                                   const std::string &path, const std::stop_token &stop);

json::Node toJson(const ledger::Entry &entry, const std::string &process);
/// For people: "price" for /price, and "lines/*/at" for what is nested.
std::string fieldNameOf(const std::string &pointer);

} // namespace weir::feeds
