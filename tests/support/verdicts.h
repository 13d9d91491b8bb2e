#pragma once

#include "core/engine/dedupe/state_store.h"

#include <QString>

namespace weir::testing {

/// "A1" is the content A at position 1, for the key "k" of the process "P" unless one follows a
/// colon. A session may follow an @.
std::vector<dedupe::Case> batchOf(const QString &messages);

enum class Commit { Succeeds, Fails };

/// "new duplicate"
std::string judge(dedupe::StateStore &store, std::vector<dedupe::Case> batch,
                  Commit commit = Commit::Succeeds);
std::string judge(dedupe::StateStore &store, const QString &messages,
                  Commit commit = Commit::Succeeds);

} // namespace weir::testing
