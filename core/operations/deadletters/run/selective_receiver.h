#pragma once

#include "core/bus/route.h"
#include "core/operations/deadletters/job.h"

#include <set>
#include <span>

namespace weir::deadletters {

/// A job's message, locked on the bus.
struct Picked
{
    Item *item = nullptr;
    Message letter;
    std::optional<bus::Lock> lock;
    std::string tag;
    bus::Management *deferredIn = nullptr; ///< Then it has a tag and no lock.
};

/// Takes chosen messages out of a queue. Owned by the job's thread.
///
/// The bus hands out only the next free message. So each one that is not wanted stays locked until
/// the route closes.
class SelectiveReceiver
{
public:
    struct Found
    {
        std::vector<Picked> picked;
        std::vector<Item *> gone;
        std::vector<Item *> busy; ///< Still in the queue, but locked by someone else.
    };

    /// So many locks take about a minute to get from Azure, and all must be renewed meanwhile.
    static constexpr std::size_t maxPassed = 200'000;

    virtual ~SelectiveReceiver() = default;
    virtual bool isDone() const = 0;
    /// Accounts for at least one of the wanted messages, and picks up to `most`.
    virtual Result<Found> next(std::size_t most) = 0;

protected:
    static Result<> checkDepth(const bus::Receiver &receiver);
};

/// Takes them in the order of their sequence numbers.
class OrderedReceiver : public SelectiveReceiver
{
public:
    /// `wanted` is in rising sequence order. After `silence` without a delivery, a message that is
    /// still in the queue counts as busy.
    OrderedReceiver(bus::Route &route, std::span<Item *const> wanted, Milliseconds silence,
                    std::stop_token stop, bool isPartitioned = false);

    bool isDone() const override { return m_wanted.empty(); }
    Result<Found> next(std::size_t most) override;

private:
    Result<> sortArrivals(std::size_t most);
    void pickReady(std::size_t most, Found &found);
    Result<bool> awaitArrival(Milliseconds timeout);
    Result<> lookForHead(bool isLastResort, Found &found);
    Result<bool> isMissingFromAWholeScan(const dialect::Position &position);
    Result<bool> isGone(const dialect::Position &position, const std::vector<Message> &page);
    Item *pop();

    bus::Route &m_route;
    std::span<Item *const> m_wanted;
    Milliseconds m_silence;
    std::stop_token m_stop;
    bool m_isPartitioned;
    std::map<std::int64_t, bus::Received> m_ready; ///< By sequence number.
    std::int64_t m_highestSeen = -1;
    bool m_hasScanned = false;
    bool m_isCounted = false;
    std::optional<std::set<dialect::Position>> m_present; ///< If that scan saw all the bus counts.
};

} // namespace weir::deadletters
