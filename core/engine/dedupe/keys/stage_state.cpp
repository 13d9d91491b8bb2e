#include "core/engine/dedupe/keys/stage_state.h"

#include "core/engine/dedupe/azure_table/table_state.h"
#include "core/engine/dedupe/comparison.h"
#include "core/support/storage/folder.h"
#include "core/support/text.h"

#include <QDateTime>
#include <QFileInfo>

namespace weir::keys {
namespace {

Result<tablestate::Location> locationOf(const StageState &state)
{
    const project::DedupeSettings &settings = state.settings;
    WEIR_ASSIGN(auto account, tables::Account::fromEnvironment(settings.connectionVariable));
    WEIR_ASSIGN(const bus::Endpoint bus, state.workspace.endpoint());
    return tablestate::Location{std::move(account),
                                settings.table,
                                bus.identity(),
                                settings.name,
                                state.workspace.checkWritable(),
                                settings.from,
                                bus.way(),
                                bus.transport->can.positions};
}

/// The file that names the store which the stage has used last from this data folder. It is written
/// at each start and stop.
Result<std::string> markOf(const StageState &state)
{
    return state.workspace.statePath(state.settings.name, ".store");
}

struct LastUse
{
    std::string store; ///< Empty if the stage has not run.
    Timestamp time;
};

Result<LastUse> lastUseOf(const StageState &state)
{
    WEIR_ASSIGN(const std::string path, markOf(state));
    QFile mark(QString::fromStdString(path));
    LastUse use{.time = fromUnixMs(QFileInfo(mark).lastModified().toMSecsSinceEpoch())};
    if (mark.open(QFile::ReadOnly))
        use.store = mark.readAll().split('\n').front().toStdString();
    return use;
}

} // namespace

Result<std::unique_ptr<dedupe::StateStore>>
StageState::openStore(std::optional<std::uint64_t> seedIfEmpty,
                      const dedupe::StateStore::AfterJudging &afterJudging) const
{
    const dedupe::StateStore::Options options{.comparison =
                                                  dedupe::Comparison(settings).signature(),
                                              .keepBodies = settings.keepBodies,
                                              .seedIfEmpty = seedIfEmpty,
                                              .afterJudging = afterJudging};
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

std::string StageState::storeName() const
{
    return settings.isShared()
               ? caseFolded(fmt::format("the table {}, for {}", settings.table, settings.from))
               : "SQLite";
}

std::optional<Timestamp> StageState::lastUsedHere() const
{
    const Result<LastUse> last = lastUseOf(*this);
    return last && !last->store.empty() ? std::optional(last->time) : std::nullopt;
}

Result<> StageState::checkIsCurrent() const
{
    WEIR_ASSIGN(const LastUse last, lastUseOf(*this));
    if (!last.store.empty() && last.store != storeName()) {
        WEIR_ASSIGN(const dedupe::KeyBrowser browser, openBrowser());
        WEIR_TRY(browser.forEach({}, dedupe::Bodies::Without, [&](const dedupe::StoredKey &) {
            return fail(ErrorKind::Refused,
                        "This stage last used another store ({}), so the keys in this one ({}) may "
                        "be out of date and hold back changes. Bring them up to date with weirctl "
                        "keys export and import, or forget them.",
                        oneLine(last.store, 400), storeName());
        }));
    }
    return markAsCurrent();
}

Result<> StageState::checkCanFollow(const std::string &store, Timestamp exported) const
{
    WEIR_ASSIGN(const LastUse last, lastUseOf(*this));
    if (last.store.empty() || last.store == storeName()
        || (last.store == store && last.time <= exported))
        return {};
    return fail(ErrorKind::Refused,
                "This export may be out of date and hold back changes: the stage last used another "
                "store ({}), at {}. Stop it, export from that store, and import the new file.",
                oneLine(last.store, 400), isoText(last.time));
}

Result<> StageState::markAsCurrent() const
{
    WEIR_ASSIGN(const std::string mark, markOf(*this));
    return storage::writePrivately(mark, storeName() + '\n');
}

} // namespace weir::keys
