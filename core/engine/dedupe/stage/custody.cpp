#include "core/engine/dedupe/stage/custody.h"

namespace weir::engine {

Result<> Custody::endDoubt()
{
    WEIR_TRY(m_parts.withStore([](dedupe::StateStore &store) {
        return doubtSnapshots(store).and_then([&store] { return store.withdrawAll(); });
    }));
    m_parts.context.noteResending(std::exchange(m_doubt, {}));
    return {};
}

Result<> Custody::Parts::withStore(const std::function<Result<>(dedupe::StateStore &)> &work) const
{
    const Future<> ticket = executor.use(work);
    const Result<bool> waited =
        route.connection().waitFor([&ticket] { return ticket.ready(); }, std::chrono::hours(24));
    WEIR_TRY(ticket.result());
    WEIR_TRY(waited);
    return {};
}

Result<dedupe::Evidence> Custody::load()
{
    dedupe::Evidence evidence;
    WEIR_TRY(m_parts.withStore([&evidence](dedupe::StateStore &store) -> Result<> {
        WEIR_ASSIGN(evidence, store.evidence());
        return {};
    }));
    return evidence;
}

} // namespace weir::engine
