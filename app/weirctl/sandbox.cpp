#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/bus/sandbox/access.h"
#include "core/bus/sandbox/faults.h"
#include "core/support/retry.h"

namespace weir::app {

Result<> sandboxCommand(const Invocation &invocation, const SandboxArguments &arguments)
{
    const workspace::Workspace &workspace = *invocation.workspace;
    if (workspace.hasChosenBus())
        return fail(
            ErrorKind::BadInput,
            "'sandbox' hosts the sandbox of the data folder, so it takes no --bus or WEIR_BUS.");

    workspace.sandboxFaults().update([&](sandbox::Faults &faults) {
        faults.tier = arguments.tier;
        faults.creditsPerSecond = arguments.creditsPerSecond;
    });
    std::string announced;
    int tries = 0;
    // A host has only the stop to wait for. Any other process tries again to take over.
    const auto delay = [&]() -> Milliseconds {
        return workspace.hostsSandbox() ? std::chrono::hours(24)
                                        : retryDelay(++tries, Milliseconds(20), Milliseconds(200));
    };
    do {
        WEIR_ASSIGN(const bus::Endpoint endpoint, workspace.endpoint());
        if (std::exchange(announced, endpoint.connectionString()) == endpoint.connectionString())
            continue;
        printLine(sandbox::endpointWith(arguments.right, endpoint).connectionString());
        std::fflush(stdout);
        printNote(
            workspace.hostsSandbox()
                ? fmt::format("The sandbox listens on {}. Ctrl+C stops it.", endpoint.authority())
                : fmt::format(
                    "Another process hosts the sandbox on {}. This one takes over when it exits.",
                    endpoint.authority()));
    } while (sleepFor(delay(), invocation.stop));
    return {};
}

} // namespace weir::app
