#pragma once

#include "core/bus/route.h"
#include "core/operations/deadletters/run/job_progress.h"

namespace weir::deadletters {

/// A job's message, locked on the bus.
struct Picked
{
    Item item; ///< A receiver gives only its number.
    Message letter;
    std::optional<bus::Lock> lock;
    std::string tag;
    bus::Management *deferredIn = nullptr; ///< Then it has a tag and no lock.
    bool isOnlySent = false;               ///< The batch that has it now will not remove it.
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
        std::vector<std::int64_t> gone; ///< The numbers of items.
        std::vector<std::int64_t> busy; ///< Still in the queue, but locked by someone else.
    };

    /// So many locks take about a minute to get from Azure, and all must be renewed meanwhile.
    static constexpr std::size_t maxPassed = 200'000;

    virtual ~SelectiveReceiver() = default;
    virtual bool isDone() const = 0;
    /// Sorts what has come, without waiting. Gives false if `next` may take long. `underWay` of the
    /// messages that it has picked are still locked.
    virtual Result<bool> gather(std::size_t most, std::size_t underWay) = 0;
    /// Picks up to `most`. With none under way, it accounts for at least one wanted message.
    virtual Result<Found> next(std::size_t most, std::size_t underWay) = 0;

protected:
    /// So many at once keep a distant bus busy.
    static constexpr std::size_t mostAskedFor = 2000;

    static Result<> checkDepth(const bus::Receiver &receiver);
};

/// Takes them in the order of their sequence numbers.
class OrderedReceiver : public SelectiveReceiver
{
public:
    /// `wanted` is in rising sequence order. After `silence` without a delivery, a message that is
    /// still in the queue counts as busy.
    OrderedReceiver(bus::Route &route, std::span<const Wanted> wanted, Milliseconds silence,
                    std::stop_token stop, bool isPartitioned = false);

    bool isDone() const override { return m_wanted.empty(); }
    Result<bool> gather(std::size_t most, std::size_t underWay) override;
    Result<Found> next(std::size_t most, std::size_t underWay) override;

private:
    void pickReady(std::size_t most, Found &found);
    Result<bool> awaitArrival(Milliseconds timeout);
    Result<> lookForHead(bool isLastResort, Found &found);
    Result<bool> isMissingFromAWholeScan(const dialect::Position &position);
    Result<bool> isGone(const dialect::Position &position, const std::vector<Message> &page);
    std::int64_t pop();

    bus::Route &m_route;
    std::span<const Wanted> m_wanted;
    Milliseconds m_silence;
    std::stop_token m_stop;
    bool m_isPartitioned;
    std::map<std::int64_t, bus::Received> m_ready; ///< By sequence number.
    std::int64_t m_highestSeen = -1;
    std::size_t m_nextLook = 1; ///< So many are peeked; it grows while none is found.
    bool m_hasScanned = false;
    bool m_isCounted = false;
    /// Sorted. Only if that scan saw all that the bus counts.
    std::optional<std::vector<dialect::Position>> m_present;
};

} // namespace weir::deadletters
