#include "core/keys/stage_state.h"

#include "core/dedupe/comparison.h"
#include "core/tablestate/table_state.h"

namespace weir::keys {
namespace {

Result<tablestate::Location> locationOf(const StageState &state)
{
    const project::DedupeSettings &settings = state.settings;
    WEIR_ASSIGN(auto account, tables::Account::fromEnvironment(settings.connectionVariable));
    WEIR_ASSIGN(const dialect::Endpoint bus, state.workspace.endpoint());
    return tablestate::Location{std::move(account), settings.table, bus.identity(), settings.name,
                                state.workspace.checkWritable()};
}

} // namespace

Result<std::unique_ptr<dedupe::StateStore>>
StageState::openStore(std::optional<std::uint64_t> seedIfEmpty) const
{
    const dedupe::StateStore::Options options{.comparison =
                                                  dedupe::Comparison(settings).signature(),
                                              .keepBodies = settings.keepBodies,
                                              .seedIfEmpty = seedIfEmpty};
    if (settings.isShared()) {
        WEIR_ASSIGN(const tablestate::Location location, locationOf(*this));
        return tablestate::openStore(location, options);
    }
    WEIR_ASSIGN(const std::string path, workspace.statePath(settings.name));
    return dedupe::StateStore::open(path, options);
}

Result<dedupe::KeyBrowser> StageState::openBrowser(const std::stop_token &stop) const
{
    if (!settings.isShared())
        return workspace.statePath(settings.name).and_then(dedupe::KeyBrowser::open);
    WEIR_ASSIGN(const tablestate::Location location, locationOf(*this));
    return tablestate::openBrowser(location, stop);
}

} // namespace weir::keys
