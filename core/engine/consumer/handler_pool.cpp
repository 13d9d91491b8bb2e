#include "core/engine/consumer/handler_pool.h"

#include "core/bus/dialect/names.h"
#include "core/engine/consumer/attempt.h"
#include "core/project/builtin/builtin.h"
#include "core/support/text.h"

#include <QAbstractEventDispatcher>

#include <condition_variable>
#include <list>
#include <mutex>
#include <thread>

namespace weir::consumer {
namespace {

constexpr std::chrono::seconds timeToStop(1);
constexpr std::size_t maxHungThreads = 64;
// Small messages can have large outputs, which the bus may take more slowly than they are made.
constexpr std::size_t maxOutputBytes = 16 << 20;
// A handler quicker than this costs less than waking the owner for each of its deliveries.
constexpr std::chrono::microseconds quickTime(50);

} // namespace

// A hung thread may outlive the pool, so threads are detached and share this. They are no Workers,
// as each of those has an event loop and so takes a file handle.
struct HandlerPool::Shared : std::enable_shared_from_this<Shared>
{
    struct Run
    {
        DeliveryPointer delivery;
        SteadyClock::time_point started = SteadyClock::now();
        std::stop_source stop;
        bool isGivenUp = false;
    };

    explicit Shared(project::ConsumerSettings consumer) : settings(std::move(consumer)) {}

    std::size_t running() const { return runs.size() - hung; }
    bool canStart() const
    {
        return !waiting.empty() && running() < concurrency
               && runs.size() < concurrency + maxHungThreads && outputBytes < maxOutputBytes
               && now() < allowedUntil;
    }

    // Each thread that starts a delivery calls the next, so that quick handlers wake few threads.
    void callThread()
    {
        if (!canStart() || isCalling)
            return;
        isCalling = true;
        if (threads > runs.size())
            return hasWork.notify_one();
        ++threads;
        // Under the lock: mingw-w64 loses later threads if one ends just as it is detached.
        std::thread([self = shared_from_this()] { self->work(); }).detach();
    }

    void work()
    {
        Result<std::unique_ptr<handlers::Handler>> handler = handlers::make(settings.handler);
        std::unique_lock lock(mutex);
        for (isCalling = false; !isClosing;) {
            if (canStart()) {
                runNext(handler, lock);
            } else {
                hasWork.wait(lock);
                isCalling = false;
            }
        }
        lock.unlock();
        handler = nullptr;
        lock.lock();
        --threads;
        hasEnded.notify_all();
    }

    void runNext(Result<std::unique_ptr<handlers::Handler>> &handler,
                 std::unique_lock<std::mutex> &lock)
    {
        const auto run = runs.insert(runs.end(), {std::move(waiting.front())});
        waiting.pop_front();
        run->delivery->started = run->started;
        callThread();

        lock.unlock();
        if (!handler)
            handler = handlers::make(settings.handler);
        Attempt result = handler
                             ? attempt(**handler, *run->delivery, settings, run->stop.get_token())
                             : Attempt{handlers::transientFailure("HandlerUnavailable",
                                                                  handler.error().message)};
        lock.lock();

        if (run->isGivenUp)
            --hung;
        else
            finish(*run, std::move(result));
        runs.erase(run);
        if (!finished.empty() && !mayGatherMore())
            wakeOwner();
        if (running() == 0)
            hasEnded.notify_all();
    }

    void finish(const Run &run, Attempt result)
    {
        Delivery &delivery = *run.delivery;
        delivery.effects = std::move(result.effects);
        delivery.verdict = std::move(result.verdict);
        for (const Outgoing &output : delivery.effects.outputs)
            delivery.outputBytes += output.message.size();
        if (!delivery.verdict && run.stop.stop_requested()) {
            const std::string text =
                fmt::format("The handler took longer than {:g} s. {}", toSeconds(settings.timeout),
                            delivery.verdict.error().description);
            delivery.verdict =
                handlers::transientFailure("HandlerTimedOut", std::string(trimmed(text)));
        }
        // A rejection is work done too. A quick failure in an outage says nothing of the pace.
        if (delivery.verdict || delivery.verdict.error().kind == handlers::FailureKind::Permanent) {
            const SteadyClock::duration took = SteadyClock::now() - delivery.started;
            usualTime = (usualTime.value_or(took) * 7 + took) / 8;
        }
        finished.push_back(run.delivery);
        outputBytes += delivery.outputBytes;
        if (!delivery.verdict)
            wakeOwner();
    }

    // Should the next delivery be slow after all, the owner finds these on its next round.
    bool mayGatherMore() const
    {
        return usualTime && *usualTime < quickTime
               && finished.size() < dialect::limit::messagesPerTransaction && canStart();
    }

    void wakeOwner()
    {
        if (!std::exchange(hasWokenOwner, true) && !isClosing)
            owner->interrupt(); // See SerialExecutor::post.
    }

    void checkTimeouts()
    {
        const auto overdueSince = SteadyClock::now() - settings.timeout;
        for (Run &run : runs) {
            if (run.started > overdueSince)
                break;
            if (run.isGivenUp)
                continue;
            run.stop.request_stop();
            if (run.started > overdueSince - timeToStop)
                continue;
            run.isGivenUp = true;
            ++hung;
            finish(run, {handlers::transientFailure({}, "It did not stop when asked.")});
            callThread();
        }
    }

    SteadyClock::duration untilNextCheck() const
    {
        SteadyClock::duration soonest = timeToStop;
        for (const Run &run : runs) {
            if (run.isGivenUp)
                continue;
            const auto left = run.started + settings.timeout - SteadyClock::now();
            soonest = std::min(soonest, run.stop.stop_requested() ? left + timeToStop : left);
        }
        return soonest;
    }

    const project::ConsumerSettings settings;
    QAbstractEventDispatcher *const owner = QAbstractEventDispatcher::instance();
    std::mutex mutex;
    std::condition_variable hasWork;
    std::condition_variable_any hasEnded; ///< A thread has, or the last run.
    std::deque<DeliveryPointer> waiting;
    std::list<Run> runs; ///< The oldest first.
    Deliveries finished;
    std::optional<SteadyClock::duration> usualTime;
    Timestamp allowedUntil = Timestamp::max();
    std::size_t concurrency = 1;
    std::size_t threads = 0;
    std::size_t hung = 0;
    std::size_t outputBytes = 0;
    bool hasWokenOwner = false;
    bool isCalling = false;
    bool isClosing = false;
};

HandlerPool::HandlerPool(const project::ConsumerSettings &settings)
    : m_shared(std::make_shared<Shared>(settings))
{}

HandlerPool::~HandlerPool()
{
    std::unique_lock lock(m_shared->mutex);
    m_shared->isClosing = true;
    for (Shared::Run &run : m_shared->runs)
        run.stop.request_stop();
    m_shared->hasWork.notify_all();
    m_shared->hasEnded.wait_for(lock, timeToStop,
                                [this] { return m_shared->threads == m_shared->hung; });
}

void HandlerPool::setConcurrency(int concurrency)
{
    const std::scoped_lock lock(m_shared->mutex);
    m_shared->concurrency = std::size_t(concurrency);
    m_shared->callThread();
}

void HandlerPool::allowUntil(Timestamp time)
{
    const std::scoped_lock lock(m_shared->mutex);
    m_shared->allowedUntil = time;
    m_shared->callThread();
}

void HandlerPool::add(const Deliveries &deliveries)
{
    const std::scoped_lock lock(m_shared->mutex);
    m_shared->waiting.insert(m_shared->waiting.end(), deliveries.begin(), deliveries.end());
    m_shared->callThread();
}

Deliveries HandlerPool::withdraw()
{
    const std::scoped_lock lock(m_shared->mutex);
    const std::deque<DeliveryPointer> waiting = std::exchange(m_shared->waiting, {});
    return {waiting.begin(), waiting.end()};
}

Deliveries HandlerPool::takeFinished()
{
    const std::scoped_lock lock(m_shared->mutex);
    m_shared->checkTimeouts();
    m_shared->hasWokenOwner = false;
    return std::exchange(m_shared->finished, {});
}

bool HandlerPool::wantsEmptying() const
{
    const std::scoped_lock lock(m_shared->mutex);
    return m_shared->hasWokenOwner;
}

void HandlerPool::releaseOutputs(std::size_t bytes)
{
    const std::scoped_lock lock(m_shared->mutex);
    m_shared->outputBytes -= bytes;
    m_shared->callThread();
}

void HandlerPool::waitForRunning(const std::stop_token &stop)
{
    std::unique_lock lock(m_shared->mutex);
    const auto isQuiet = [this] { return m_shared->running() == 0; };
    while (!m_shared->hasEnded.wait_for(lock, stop, m_shared->untilNextCheck(), isQuiet)
           && !stop.stop_requested())
        m_shared->checkTimeouts();
}

HandlerPool::Load HandlerPool::load() const
{
    const std::scoped_lock lock(m_shared->mutex);
    return {m_shared->waiting.size(), m_shared->running(), m_shared->finished.size(),
            m_shared->usualTime};
}

} // namespace weir::consumer
