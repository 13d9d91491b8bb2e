#include "core/consumer/job.h"
#include "core/dialect/names.h"
#include "core/readmodel/place.h"

namespace weir::consumer {

JobPointer Job::of(bus::Received received)
{
    auto job = std::make_shared<Job>();
    job->lock = received.lock;
    job->message = std::move(received.message);
    job->position = dialect::positionOf(job->message).value_or(dialect::Position());
    if (auto key = dedupe::keyOf(job->message))
        job->key = std::move(*key);
    else if (const auto place = readmodel::documentPlaceOf(job->message))
        job->key = {{}, place->path()}; // No process has the empty name.
    const Value failures = job->message.header(Message::HeaderField::DeliveryCount);
    job->attempt = int(std::min<std::int64_t>(failures.asInteger().value_or(0) + 1, INT_MAX));
    if (job->attempt > 1)
        job->message.removeProperties({dialect::lastErrorProperty});
    return job;
}

} // namespace weir::consumer
