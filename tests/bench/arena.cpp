#include "tests/bench/arena.h"

#include "core/bus/dialect/address.h"
#include "core/bus/route.h"
#include "core/bus/sandbox/planting.h"
#include "core/engine/dedupe/feed_mark.h"
#include "core/operations/feeds/keyed_message.h"
#include "tests/bench/relays.h"
#include "tests/support/testing.h"
#include "tests/support/workbench.h"

#include <QThread>

#include <sys/resource.h>

namespace weir::testing {
namespace {

constexpr const char *plantedReason = "Timeout";
constexpr const char *plantedDescription = "The backend gave no answer in 30000 ms.";

std::optional<Rabbit> &sharedRabbit()
{
    static std::optional<Rabbit> rabbit;
    return rabbit;
}

double secondsOn(clockid_t clock)
{
    timespec time{};
    clock_gettime(clock, &time);
    return double(time.tv_sec) + double(time.tv_nsec) / 1e9;
}

double cpuOfProcess(qint64 id)
{
    clockid_t clock{};
    if (clock_getcpuclockid(pid_t(id), &clock) != 0)
        giveUp("the broker has gone");
    return secondsOn(clock);
}

double cpuOfEndedChildren()
{
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return double(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec)
           + double(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

} // namespace

std::string Venue::name() const
{
    return std::string(isRabbitMq ? "RabbitMQ" : "sandbox") + (isAfar ? " + 20 ms" : "");
}

std::vector<Venue> venues(Usually usually)
{
    const BenchOptions &options = benchOptions();
    if (!Rabbit::isInstalled() && options.broker != "sandbox")
        fmt::print("RabbitMQ is not installed, so it is left out.\n");
    std::vector<Venue> all{{false, false}, {false, true}, {true, false}, {true, true}};
    std::erase_if(all, [&](const Venue &venue) {
        return options.broker == (venue.isRabbitMq ? "sandbox" : "rabbitmq")
               || (venue.isRabbitMq && !Rabbit::isInstalled())
               || venue.isAfar != options.isAfar.value_or(venue.isAfar && usually != Usually::Near);
    });
    return all;
}

std::string Workload::body(std::int64_t row) const
{
    return bodyFor(row, day, row < rows - largeRows ? 1 : 250);
}

Message Workload::message(std::int64_t row) const
{
    Message made = feeds::keyedMessage({"Bench", keyFor(row)}, body(row));
    dedupe::FeedMark{fmt::format("day {:012}", day), isSnapshot, row == rows - 1 ? rows : 0}
        .writeTo(made);
    return made;
}

std::string consumerOf(const std::string &settings)
{
    return "[queues.in]\n[queues.out]\n[[consumer]]\nname = 'c'\nfrom = 'in'\nto = 'out'\n"
           + settings;
}

Lap Lap::timedBy(const char *key) const
{
    Lap lap = *this;
    lap.seconds = QByteArray::fromStdString(at(result, key)).toDouble();
    return lap;
}

void Lap::expect(const std::string &path, std::int64_t number) const
{
    if (at(result, path) != std::to_string(number))
        giveUp(fmt::format("{} is not {} in {}", path, number, json::compact(result)));
}

Arena::Arena(Venue venue, const std::string &project, const Workload &deadLetters)
    : m_venue(venue), m_projectFile(m_folder.write("weir.toml", project))
{
    std::string bus;
    if (venue.isRabbitMq) {
        const Rabbit &rabbit = sharedRabbit() ? *sharedRabbit() : sharedRabbit().emplace();
        const RabbitBus declared(rabbit, project);
        bus = rabbit.url();
        m_brokerId = rabbit.id();
    } else {
        plantInSandbox(deadLetters);
        m_sandbox.emplace(
            Texts{"sandbox", "--data", m_folder.path("bus"), "--config", m_projectFile});
        bus = m_sandbox->readLine();
        m_brokerId = m_sandbox->id();
    }
    m_measured = m_direct =
        must(workspace::Workspace::open({m_folder.path("data"), m_projectFile, bus}));
    if (venue.isRabbitMq && deadLetters.rows > 0)
        plantInRabbitMq(deadLetters);
    if (!venue.isAfar)
        return;

    bus::Endpoint far = must(m_direct->endpoint());
    m_proxy.emplace(far.port).setDelay(Milliseconds(10));
    far.port = m_proxy->port();
    m_measured =
        std::make_shared<workspace::Workspace>(m_folder.path("data"), m_direct->project(), far);
}

void Arena::stopRabbitMq()
{
    sharedRabbit().reset();
}

void Arena::plantInSandbox(const Workload &letters) const
{
    const auto host = must(workspace::Workspace::open({m_folder.path("bus"), m_projectFile}));
    const Timestamp first = now() - Milliseconds(letters.rows);
    std::int64_t row = 0;
    const auto next = [&]() -> std::optional<sandbox::PlantedLetter> {
        if (row == letters.rows)
            return std::nullopt;
        Message letter = letters.message(row++);
        letter.setProperty(dialect::deadLetterReason, Value::text(plantedReason));
        letter.setProperty(dialect::deadLetterDescription, Value::text(plantedDescription));
        return sandbox::PlantedLetter{"in", std::move(letter), first + Milliseconds(row)};
    };
    must(sandbox::plantDeadLetters(host->sandboxStorePath(), host->project().topology(), next));
}

// One message really dies, and the others go straight to the queue with the marks that it got.
void Arena::plantInRabbitMq(const Workload &letters) const
{
    bury(direct(), "in", {letters.message(0)}, plantedReason, plantedDescription);
    const Properties marks =
        takeAll(direct(), dialect::deadLetterAddress("in")).at(0).annotations();
    Message letter;
    sendBarely(direct(), "/queues/in.dlq", letters.rows, [&](std::int64_t row) -> const Message & {
        letter = letters.message(row);
        for (const auto &[name, value] : marks)
            letter.setAnnotation(name, value);
        return letter;
    });
}

void Arena::fill(const std::string &queue, const Workload &workload) const
{
    Message message;
    sendBarely(direct(), queue, workload.rows, [&](std::int64_t row) -> const Message & {
        return message = workload.message(row);
    });
}

void Arena::awaitQuiet() const
{
    waitUntil([this] {
        const double before = cpuOfProcess(m_brokerId);
        QThread::msleep(50);
        return cpuOfProcess(m_brokerId) - before < 0.005;
    });
}

Lap Arena::time(const std::function<double()> &work) const
{
    const auto soFar = [this] {
        const double own = secondsOn(CLOCK_THREAD_CPUTIME_ID);
        return Lap{{}, own, cpuOfProcess(m_brokerId), secondsOn(CLOCK_PROCESS_CPUTIME_ID) - own};
    };
    awaitQuiet();
    const Lap before = soFar();
    const double seconds = work();
    const Lap after = soFar();
    return {{.seconds = seconds},
            after.clientCpu - before.clientCpu,
            after.brokerCpu - before.brokerCpu,
            after.proxyCpu - before.proxyCpu};
}

Lap Arena::timeWeirctl(Texts arguments, const std::string &dataFolder) const
{
    arguments.insert(arguments.end(),
                     {"--data", m_folder.path(dataFolder), "--config", m_projectFile, "--bus",
                      must(m_measured->endpoint()).connectionString()});
    const double before = cpuOfEndedChildren();
    Run run;
    const Lap around = time([&] { return (run = runWeirctl(arguments)).seconds; });
    return {run, cpuOfEndedChildren() - before, around.brokerCpu, around.proxyCpu};
}

Lap Arena::timeBareRelay(const Workload &workload) const
{
    fill("in", workload);
    const Lap lap = time([&] { return relayBarely(*m_measured, "in", "out", workload.rows); });
    expectCount("out", workload.rows);
    return lap;
}

Lap Arena::timeStage(const Workload &workload) const
{
    fill("in", workload);
    return timeWeirctl({"run", "--until-idle"}).timedBy("seconds");
}

void Arena::expectCount(const std::string &address, std::int64_t count) const
{
    const dialect::Address queue = dialect::Address::parse(address);
    const auto found = [&] {
        const dialect::EntityCounts counts = countsOf(direct(), queue.entity);
        return queue.subQueue == dialect::SubQueue::Main ? counts.active : counts.deadLetters;
    };
    // RabbitMQ takes a while to put back what was held.
    for (const QDeadlineTimer deadline(30'000); found() != count; awaitQuiet()) {
        if (deadline.hasExpired())
            giveUp(fmt::format("{} has {} messages, not {}", address, found(), count));
    }
}

void Arena::drain(const std::string &address, std::int64_t count,
                  const std::function<void(std::int64_t, const Message &)> &visit) const
{
    expectCount(address, count);
    const auto route = must(bus::Route::open(must(direct().connect({})), {address, {}, false}));
    bus::Receiver &receiver = route->receiver();
    for (std::int64_t seen = 0; seen < count;) {
        must(route->connection().waitUntil([&receiver] {
            receiver.prefetch(5000); // Each confirmed settlement makes room.
            return receiver.available() > 0;
        }));
        for (const bus::Received &received : receiver.take(SIZE_MAX)) {
            visit(seen++, received.message);
            receiver.settle(received.lock, bus::settlement::complete());
        }
    }
    route->close();
}

void Arena::expectBodies(const std::string &address, const Workload &workload) const
{
    const std::hash<std::string> hash;
    std::size_t balance = 0;
    drain(address, workload.rows, [&](std::int64_t row, const Message &message) {
        balance += hash(message.body().bytes) - hash(workload.body(row));
    });
    if (balance != 0)
        giveUp(fmt::format("the bodies in {} are not those that were sent", address));
}

} // namespace weir::testing
