#pragma once

#include "core/engine/dedupe/azure_table/account.h"
#include "core/engine/dedupe/key_browser.h"
#include "core/engine/dedupe/state_store.h"
#include "core/support/http/way.h"

#include <stop_token>

// Dedupe state in Azure Table Storage, which several engines can share.
namespace weir::tablestate {

struct Location
{
    tables::Account account;
    std::string table;
    std::string bus; ///< Its identity.
    std::string stage;
    Result<> mayWrite;
    std::string input;
    http::Way way;
    bool hasPositions = true; ///< Those of the bus, as opposed to a receiver's own.
};

/// It makes the table if needed. A transient failure leaves it fit for use.
Result<std::unique_ptr<dedupe::StateStore>> openStore(const Location &location,
                                                      const dedupe::StateStore::Options &options);

/// A table cannot count or sort, so `processes` and `search` read all keys, and refuse beyond this.
constexpr std::int64_t mostKeysListed = 200'000;

dedupe::KeyBrowser openBrowser(const Location &location, const std::stop_token &stop = {});

} // namespace weir::tablestate
