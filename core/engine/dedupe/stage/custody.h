#pragma once

#include "core/engine/dedupe/stage/store_executor.h"
#include "core/engine/stage/stage.h"

namespace weir::engine {

/// Shows that nobody with other state has judged a dedupe stage's input, or says why it cannot.
/// Owned by the stage's thread, for the life of one connection. Each call may block.
class Custody
{
public:
    struct Parts
    {
        bus::Route &route;
        StageContext &context;
        StoreExecutor &executor;

        /// Waits for work on the store's thread. Locks are renewed meanwhile.
        Result<> withStore(const std::function<Result<>(dedupe::StateStore &)> &work) const;
    };

    explicit Custody(const Parts &parts) : m_parts(parts) {}
    virtual ~Custody() = default;

    /// Before the first message is fetched.
    virtual Result<> begin() = 0;
    /// Looks at what is to be judged next, and takes out what is meant for itself.
    virtual Result<> review(std::vector<bus::Received> &inputs) = 0;
    /// Just before a batch is judged, and without a doubt. Gives what to save with its verdicts.
    virtual Result<std::optional<dedupe::Evidence>> vouch() = 0;
    /// Often, and once more after the last batch.
    virtual Result<> keep(bool) { return {}; }

    bool hasDoubt() const { return !m_doubt.empty(); }
    /// Withdraws every confirmation. No batch may be under way, as its own would come afterwards.
    virtual Result<> endDoubt();

protected:
    void doubt(std::string why) { m_doubt = std::move(why); }
    Result<dedupe::Evidence> load();

    Parts m_parts;

private:
    std::string m_doubt;
};

} // namespace weir::engine
