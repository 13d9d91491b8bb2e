#include "core/bus/sandbox/sandbox.h"

#include "core/bus/sandbox/server.h"
#include "core/support/threads/event_loop.h"
#include "core/support/threads/future.h"
#include "core/bus/servicebus/transport.h"

namespace weir::sandbox {

const bus::Transport &transport()
{
    return servicebus::transport();
}

Result<std::unique_ptr<Sandbox>> Sandbox::start(Options options)
{
    const Future<bus::Endpoint> started;
    const auto serve = [started, options = std::move(options)](const std::stop_token &stop) {
        const Result<std::unique_ptr<Server>> server = Server::start(options);
        if (!server)
            return started.resolve(Failure(server.error()));
        started.resolve((*server)->endpoint());

        QEventLoop loop;
        runUnlessStopped(loop, stop);
    };

    std::unique_ptr<Sandbox> sandbox(new Sandbox);
    sandbox->m_worker = std::make_unique<Worker>("sandbox", serve);
    WEIR_ASSIGN(sandbox->m_endpoint, Result<bus::Endpoint>(started.result()));
    return sandbox;
}

} // namespace weir::sandbox
