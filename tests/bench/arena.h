#pragma once

#include "tests/bench/bench.h"
#include "tests/support/bus_probe.h"
#include "tests/support/fault_proxy.h"
#include "tests/support/rabbit.h"

namespace weir::testing {

struct Venue
{
    bool isRabbitMq = false;
    bool isAfar = false; ///< A proxy adds 20 ms of round trip.

    std::string name() const;
};
enum class Usually { Near, NearAndAfar };
/// Those that the command line has chosen. RabbitMQ only if it is installed.
std::vector<Venue> venues(Usually usually);

/// The rows of one day as `weirctl send` would send them, each made when it is needed.
struct Workload
{
    std::int64_t rows = 0;
    int day = 0;
    bool isSnapshot = false;
    std::int64_t largeRows = 0; ///< So many at its end have 250 KB.

    std::string body(std::int64_t row) const;
    Message message(std::int64_t row) const;
};

/// A project with one consumer from "in" to "out". All else is as by default.
std::string consumerOf(const std::string &settings);

/// One timed piece of work. Processor time is in seconds.
struct Lap : Run
{
    double clientCpu = 0;
    double brokerCpu = 0;
    double proxyCpu = 0;

    /// With the seconds that its result has under that key, or with 0.
    Lap timedBy(const char *key) const;
    /// Gives up unless its result has that number.
    void expect(const std::string &path, std::int64_t number) const;
};

/// A broker in a process of its own, with a project's entities made afresh. All arenas share one
/// RabbitMQ, so only one may be in use at a time.
class Arena
{
public:
    /// The queue "in" begins with these dead letters.
    Arena(Venue venue, const std::string &project, const Workload &deadLetters = {});
    static void stopRabbitMq();

    std::string name() const { return m_venue.name(); }
    const Scratch &folder() const { return m_folder; }
    /// For feeding and checking.
    const workspace::Workspace &direct() const { return *m_direct; }
    /// For what is measured.
    const std::shared_ptr<const workspace::Workspace> &measured() const { return m_measured; }

    void fill(const std::string &queue, const Workload &workload) const;
    /// Until the broker has finished its writing.
    void awaitQuiet() const;

    /// Of work on this thread, which gives its own seconds.
    Lap time(const std::function<double()> &work) const;
    Lap timeWeirctl(Texts arguments, const std::string &dataFolder = "data") const;
    // These fill "in", and move it all to "out". Their seconds begin with the first receipt.
    Lap timeBareRelay(const Workload &workload) const;
    Lap timeStage(const Workload &workload) const;

    // These give up if the queue has anything else.
    void expectCount(const std::string &address, std::int64_t count) const;
    /// Takes them out.
    void drain(const std::string &address, std::int64_t count,
               const std::function<void(std::int64_t, const Message &)> &visit) const;
    /// Takes them out. They may be in any order.
    void expectBodies(const std::string &address, const Workload &workload) const;

private:
    void plantInSandbox(const Workload &letters) const;
    void plantInRabbitMq(const Workload &letters) const;

    Venue m_venue;
    Scratch m_folder;
    std::string m_projectFile;
    std::optional<Program> m_sandbox;
    std::optional<FaultProxy> m_proxy;
    qint64 m_brokerId = 0;
    std::shared_ptr<const workspace::Workspace> m_direct;
    std::shared_ptr<const workspace::Workspace> m_measured;
};

} // namespace weir::testing
