#include "core/bus/sandbox/sandbox.h"

#include "core/bus/sandbox/server.h"
#include "core/support/threads/event_loop.h"

#include <future>

namespace weir::sandbox {

Result<std::unique_ptr<Sandbox>> Sandbox::start(Options options)
{
    const auto started = std::make_shared<std::promise<Result<bus::Endpoint>>>();
    const auto serve = [started, options = std::move(options)](const std::stop_token &stop) {
        const Result<std::unique_ptr<Server>> server = Server::start(options);
        if (!server)
            return started->set_value(Failure(server.error()));
        started->set_value((*server)->endpoint());

        QEventLoop loop;
        runUnlessStopped(loop, stop);
    };

    std::future<Result<bus::Endpoint>> endpoint = started->get_future();
    std::unique_ptr<Sandbox> sandbox(new Sandbox);
    sandbox->m_worker = std::make_unique<Worker>("sandbox", serve);
    WEIR_ASSIGN(sandbox->m_endpoint, endpoint.get());
    return sandbox;
}

} // namespace weir::sandbox
