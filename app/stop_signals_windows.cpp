#include "app/stop_signals.h"

#include <QScopeGuard>

#include <atomic>
#include <string>
#include <windows.h>

#include <sddl.h>

namespace weir::app {
namespace {

/// Another session can set it, as it must for a scheduled task. One that was there already may be
/// another user's, and is not heeded.
HANDLE createRequestEvent(const std::wstring &request)
{
    const std::wstring name =
        L"Global\\Weir." + request + L'.' + std::to_wstring(GetCurrentProcessId());
    SECURITY_ATTRIBUTES attributes{.nLength = sizeof(SECURITY_ATTRIBUTES)};
    const auto release = qScopeGuard([&attributes] { LocalFree(attributes.lpSecurityDescriptor); });
    // For its owner, administrators and the system.
    ConvertStringSecurityDescriptorToSecurityDescriptorW(L"D:(A;;GA;;;OW)(A;;GA;;;BA)(A;;GA;;;SY)",
                                                         SDDL_REVISION_1,
                                                         &attributes.lpSecurityDescriptor, nullptr);
    const HANDLE event = CreateEventW(&attributes, FALSE, FALSE, name.c_str());
    if (event && GetLastError() != ERROR_ALREADY_EXISTS)
        return event;
    if (event)
        CloseHandle(event);
    return CreateEventW(nullptr, FALSE, FALSE, nullptr);
}

HANDLE stopEvent()
{
    static const HANDLE event = createRequestEvent(L"Stop");
    return event;
}

BOOL WINAPI onConsoleEvent(DWORD kind)
{
    static std::atomic<bool> isStopping = false;
    SetEvent(stopEvent());
    if (kind != CTRL_C_EVENT && kind != CTRL_BREAK_EVENT)
        Sleep(
            INFINITE); // The console is closing. The system waits five seconds, or until we return.
    if (isStopping.exchange(true))
        TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
    return TRUE;
}

} // namespace

SignalStop::SignalStop()
{
    const HANDLE event = stopEvent();
    SetConsoleCtrlHandler(onConsoleEvent, TRUE);
    m_worker.emplace("signals", [this, event](const std::stop_token &exiting) {
        const std::stop_callback wake(exiting, [event] { SetEvent(event); });
        WaitForSingleObject(event, INFINITE);
        if (!exiting.stop_requested())
            m_source.request_stop();
    });
}

struct ReloadSignals::State
{
    HANDLE event = createRequestEvent(L"Reload");
};

ReloadSignals::ReloadSignals() : m_state(std::make_unique<State>()) {}

ReloadSignals::~ReloadSignals()
{
    CloseHandle(m_state->event);
}

ReloadSignals::Request ReloadSignals::take()
{
    return WaitForSingleObject(m_state->event, 0) == WAIT_OBJECT_0 ? Request::Reload
                                                                   : Request::None;
}

} // namespace weir::app
