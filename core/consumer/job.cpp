#include "core/consumer/job.h"
#include "core/dialect/names.h"
#include "core/readmodel/place.h"

namespace weir::consumer {

JobPointer Job::of(bus::Received received)
{
    auto job = std::make_shared<Job>();
    job->lock = received.lock;
    job->position = received.position();
    job->attempt = received.attempt();
    job->message = std::move(received.message);
    if (received.arrival)
        job->identity = received.arrival->identity;
    else
        job->partition = dialect::Partition::of(job->message);
    if (auto key = dedupe::keyOf(job->message))
        job->key = std::move(*key);
    else if (const auto place = readmodel::documentPlaceOf(job->message))
        job->key = {{}, place->path()}; // No process has the empty name.
    if (job->attempt > 1)
        job->message.removeProperties({dialect::lastErrorProperty});
    return job;
}

} // namespace weir::consumer
