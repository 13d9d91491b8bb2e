// Rounds of traffic and faults on two sites, for as long as WEIR_SOAK_MINUTES says. One site's
// processes live throughout, so that a leak would show. The other's are killed and starved of disk.

#include "core/support/text.h"
#include "tests/bench/bench.h"
#include "tests/support/bus_probe.h"
#include "tests/support/fault_proxy.h"
#include "tests/support/promises.h"
#include "tests/support/scratch.h"
#include "tests/support/testing.h"

#include <QDirIterator>
#include <QRandomGenerator>
#include <QThread>

#include <sys/resource.h>

namespace weir::testing {
namespace {

constexpr const char *soakProject = R"(
    [queues.in]
    lock_seconds = 3
    max_deliveries = 1000
    [topics.out.subscriptions.audit]
    [topics.out.subscriptions.changed]
    filter = "IsDuplicate = 'FALSE'"
    lock_seconds = 3
    max_deliveries = 1000
    [[dedupe]]
    name = "stage"
    from = "in"
    to = "out"
    [[consumer]]
    name = "backend"
    from = "out/Subscriptions/changed"
    handler = "index")";

enum Fault { Cut, KilledEngine, KilledSandbox, FullEngineDisk, FullSandboxDisk, FaultKinds };
constexpr std::array faultNames = {"cuts", "engine kills", "sandbox kills", "full engine disks",
                                   "full sandbox disks"};

/// From now on the process can write nothing.
void fillDiskOf(const Program &program)
{
    const rlimit nothing{0, 0};
    if (prlimit(pid_t(program.id()), RLIMIT_FSIZE, &nothing, nullptr) != 0)
        giveUp("cannot limit a process's files");
}

class SoakSite
{
public:
    explicit SoakSite(quint32 seed) : m_random(seed)
    {
        startSandbox();
        m_proxy.emplace(must(m_bus->endpoint()).port);
        startEngine();
    }

    void playRound(Fault fault)
    {
        Messages sent;
        for (int i = 0; i < 2000; ++i)
            sent.push_back(keyed(std::to_string(m_random.bounded(5000)),
                                 bodyFor(0, m_random.bounded(10) == 0 ? 1 : 0)));
        m_proxy->stallFor(Milliseconds(150)); // So that there is work left to strike at.
        send(*m_bus, "in", sent);
        QThread::msleep(m_random.bounded(150));
        m_struckInMidFeed += countsOf(*m_bus, "in").active > 0 ? 1 : 0;
        strike(fault);
        account(sent);
    }

    void sample(const std::string &site, std::map<std::string, std::vector<double>> &series) const
    {
        qint64 bytes = 0;
        int files = 0;
        for (QDirIterator file(QString::fromStdString(m_folder.path()), QDir::Files,
                               QDirIterator::Subdirectories);
             file.hasNext(); ++files)
            bytes += file.nextFileInfo().size();
        series[site + ": files"].push_back(files);
        series[site + ": MB on disk"].push_back(double(bytes) / (1 << 20));
        for (const auto &[name, id] :
             {std::pair("engine", m_engine->id()), std::pair("sandbox", m_sandbox->id())}) {
            series[fmt::format("{}: {}'s peak MB", site, name)].push_back(
                double(peakMegabytesOf(id)));
            series[fmt::format("{}: {}'s handles", site, name)].push_back(double(
                QDir(QString("/proc/%1/fd").arg(id)).entryList(QDir::System | QDir::Files).size()));
        }
    }

    std::string summary() const
    {
        return fmt::format("{} accounted for; {} faults struck in mid-feed",
                           counted(m_accounted, "message"), m_struckInMidFeed);
    }

private:
    void startSandbox()
    {
        const std::string bus =
            m_sandbox
                .emplace(Texts{"sandbox", "--data", m_folder.path("bus"), "--config", m_config})
                .readLine();
        m_bus = must(workspace::Workspace::open({m_folder.path("audit"), m_config, bus}));
    }

    void startEngine()
    {
        bus::Endpoint far = must(m_bus->endpoint());
        far.port = m_proxy->port();
        m_engine.emplace(Texts{"run", "--data", m_folder.path("engine"), "--config", m_config,
                               "--bus", far.connectionString()});
    }

    void strike(Fault fault)
    {
        if (fault == Cut) {
            m_random.bounded(2) == 0 ? m_proxy->dropReplies() : m_proxy->dropRequests();
            QThread::msleep(m_random.bounded(20));
            return m_proxy->cut();
        }
        const bool hitsEngine = fault == KilledEngine || fault == FullEngineDisk;
        if (fault == FullEngineDisk || fault == FullSandboxDisk) {
            fillDiskOf(hitsEngine ? *m_engine : *m_sandbox);
            QThread::msleep(500);
        }
        hitsEngine ? startEngine() : startSandbox(); // That kills the one before.
    }

    void account(const Messages &sent)
    {
        waitUntil([this] {
            QThread::msleep(50);
            return countsOf(*m_bus, "in").active == 0
                   && countsOf(*m_bus, "out/Subscriptions/changed").active == 0;
        });
        const Messages outputs = takeAll(*m_bus, "out/Subscriptions/audit");
        for (const Message &output : outputs) {
            if (propertyOf(output, "IsDuplicate") == "FALSE")
                m_lastChanges[propertyOf(output, "PrimaryKey")] = output;
        }
        Messages downstream;
        for (const auto &[key, change] : m_lastChanges)
            downstream.push_back(change);
        const std::string breach =
            findWrongOutputs(sent, outputs, {1, 1}) + findLostChange(sent, downstream);
        if (!breach.empty() || countsOf(*m_bus, "out/Subscriptions/changed").deadLetters > 0)
            giveUp(breach.empty() ? "the consumer has dead letters" : breach);
        m_accounted += std::ssize(sent);
    }

    QRandomGenerator m_random;
    Scratch m_folder;
    std::string m_config = m_folder.write("weir.toml", soakProject);
    std::optional<Program> m_sandbox;
    std::optional<FaultProxy> m_proxy;
    std::optional<Program> m_engine;
    std::shared_ptr<workspace::Workspace> m_bus;
    std::map<std::string, Message> m_lastChanges;
    std::int64_t m_accounted = 0;
    int m_struckInMidFeed = 0;
};

/// The last quarter's median may exceed the second's by a fifth, and by 4 for small figures.
bool levelsOff(const std::string &name, const std::vector<double> &values)
{
    const auto quarter = [&values](std::ptrdiff_t number) {
        const std::ptrdiff_t length = std::ssize(values) / 4;
        return median({values.begin() + (number - 1) * length, values.begin() + number * length});
    };
    const bool isLevel = quarter(4) <= 1.2 * quarter(2) + 4;
    fmt::print("soak, {}: {:.0f}, {:.0f}, {:.0f}, {:.0f}{}\n", name, quarter(1), quarter(2),
               quarter(3), quarter(4), isLevel ? "" : ": STILL GROWING");
    return isLevel;
}

} // namespace

void soak()
{
    const quint32 seed = qEnvironmentVariable("WEIR_SEED", "1").toUInt();
    const auto end =
        SteadyClock::now()
        + std::chrono::minutes(qEnvironmentVariable("WEIR_SOAK_MINUTES", "30").toInt());
    fmt::print("soak, WEIR_SEED={}\n", seed);
    QRandomGenerator random(seed);
    SoakSite steady(random.generate());
    SoakSite stricken(random.generate());
    std::array<int, FaultKinds> faults{};
    std::map<std::string, std::vector<double>> series;
    for (int round = 0; round < 4 || SteadyClock::now() < end; ++round) {
        const auto fault = Fault(random.bounded(int(FaultKinds)));
        steady.playRound(Cut);
        stricken.playRound(fault);
        ++faults[Cut];
        ++faults[fault];
        steady.sample("steady site", series);
        stricken.sample("stricken site", series);
    }

    for (std::size_t kind = 0; kind < faults.size(); ++kind)
        fmt::print("soak, {}: {}\n", faultNames[kind], faults[kind]);
    fmt::print("soak, steady site: {}\nsoak, stricken site: {}\n", steady.summary(),
               stricken.summary());
    int growing = 0;
    for (const auto &[name, values] : series)
        growing += levelsOff(name, values) ? 0 : 1;
    if (growing > 0)
        giveUp("something does not level off");
}

} // namespace weir::testing
