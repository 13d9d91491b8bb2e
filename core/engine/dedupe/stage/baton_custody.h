#pragma once

#include "core/engine/dedupe/control_message.h"
#include "core/engine/dedupe/stage/custody.h"

namespace weir::engine {

/// Custody on a bus without sequence numbers. Whoever judges leaves a random token on the bus and
/// in its state, and changes it as it works. So state from another desk or an earlier time does not
/// have the token that the bus has.
class BatonCustody : public Custody
{
public:
    /// Where the token is kept, from the best place to none.
    enum class Carrier { Broker, Message, None };

    BatonCustody(const Parts &parts, Carrier carrier, std::string holder)
        : Custody(parts), m_carrier(carrier), m_holder(std::move(holder))
    {}

    /// Fails with Denied if this user may not use the carrier.
    Result<> begin() override;
    Result<> review(std::vector<bus::Received> &inputs) override;
    Result<std::optional<dedupe::Evidence>> vouch() override;
    Result<> keep(bool isLast) override;

private:
    bool isOwn(const std::string &token) const;
    Result<> readFromBroker();
    Result<> receive(bus::Lock lock, const dedupe::Baton &baton);
    void doubtBecauseOf(const std::string &holder);
    Result<> change();

    Carrier m_carrier;
    std::string m_holder;
    std::vector<std::string> m_tokens;
    bool m_isAccountedFor = false;    ///< The bus has shown our token, or a doubt has been raised.
    std::vector<bus::Lock> m_held;    ///< Our batons, which go when a newer one has come round.
    std::vector<bus::Lock> m_foreign; ///< They go before anything is judged.
    std::string m_awaited;
    bool m_hasComeRound = false;
    bool m_hasJudgedSinceChange = false;
    std::optional<SteadyClock::time_point> m_changedAt;
};

} // namespace weir::engine
