#include "core/operations/deadletters/plan/source_route.h"

#include "core/project/workspace/workspace.h"

namespace weir::deadletters {

Result<std::unique_ptr<bus::Route>> openSource(const workspace::Workspace &workspace,
                                               const dialect::Address &queue,
                                               bool wantsTransactions, const std::stop_token &stop)
{
    WEIR_ASSIGN(auto connection, workspace.connect(stop));
    connection->setPurpose(bus::Purpose::Taking);
    WEIR_TRY(connection->transport().checkMayHold(*connection, queue.text()));
    auto route = bus::Route::open(std::move(connection), {.from = queue.text(),
                                                          .wantsTransactions = wantsTransactions,
                                                          .needsSoleUse = true,
                                                          .picks = true});
    if (!route && wantsTransactions && route.error().kind == ErrorKind::Refused)
        return openSource(workspace, queue, false, stop);
    return route;
}

} // namespace weir::deadletters
