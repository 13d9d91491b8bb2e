#include "app/stop_signals.h"

#include "core/support/time.h"

#include <atomic>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <semaphore.h>
#include <unistd.h>

namespace weir::app {
namespace {

sem_t interrupts; // A signal handler may post it, but may not run stop callbacks.

void onInterrupt(int signal)
{
    std::signal(signal, SIG_DFL);
    sem_post(&interrupts);
}

std::atomic<bool> hasHangup = false;

void onHangup(int)
{
    hasHangup = true;
}

bool hasControllingTerminal()
{
    const int terminal = ::open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal < 0)
        return false;
    ::close(terminal);
    return true;
}

} // namespace

SignalStop::SignalStop()
{
    sem_init(&interrupts, 0, 0);
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGINT, onInterrupt);
    std::signal(SIGTERM, onInterrupt);

    m_worker.emplace("signals", [this](const std::stop_token &exiting) {
        const std::stop_callback wake(exiting, [] { sem_post(&interrupts); });
        while (sem_wait(&interrupts) != 0 && errno == EINTR) {
        }
        if (!exiting.stop_requested())
            m_source.request_stop();
    });
}

struct ReloadSignals::State
{
    bool wasIgnored = std::signal(SIGHUP, onHangup) == SIG_IGN;
    bool hasTerminal = hasControllingTerminal();
    bool endsProcess = false;
    std::optional<SteadyClock::time_point> signalledAt;
    std::optional<SteadyClock::time_point> terminalLostAt;
};

ReloadSignals::ReloadSignals() : m_state(std::make_unique<State>()) {}

ReloadSignals::~ReloadSignals()
{
    if (!m_state->endsProcess)
        return;
    std::fflush(stdout);
    std::signal(SIGHUP, SIG_DFL);
    std::raise(SIGHUP);
}

ReloadSignals::Request ReloadSignals::take()
{
    const auto time = SteadyClock::now();
    const bool isSignalled = hasHangup.exchange(false);
    if (isSignalled)
        m_state->signalledAt = time;
    if (m_state->hasTerminal && !hasControllingTerminal()) {
        m_state->hasTerminal = false;
        m_state->terminalLostAt = time;
    }
    // A shell passes the signal on a moment before or after the terminal goes. A much later one is
    // for a program that was disowned, and means what it says.
    if (m_state->signalledAt && m_state->terminalLostAt
        && std::chrono::abs(*m_state->signalledAt - *m_state->terminalLostAt)
               < std::chrono::seconds(2)) {
        m_state->endsProcess = !m_state->wasIgnored;
        return m_state->endsProcess ? Request::End : Request::None;
    }
    return isSignalled ? Request::Reload : Request::None;
}

} // namespace weir::app
