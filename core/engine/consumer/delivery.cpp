#include "core/engine/consumer/delivery.h"
#include "core/bus/dialect/names.h"
#include "core/engine/dedupe/output.h"
#include "core/handlers/readmodel/place.h"

namespace weir::consumer {

JobPointer Job::of(bus::Received received)
{
    auto job = std::make_shared<Job>();
    job->lock = received.lock;
    job->position = received.position();
    job->attempt = received.arrival ? 1 : received.attempt();
    job->message = std::move(received.message);
    if (received.arrival)
        job->identity = received.arrival->identity;
    else
        job->partition = dialect::Partition::of(job->message);
    if (job->identity && job->identity != job->position)
        job->turn = dedupe::Turn::firstOf(job->message.field(Message::Field::MessageId));

    if (auto key = dedupe::keyOf(job->message)) {
        job->key = std::move(*key);
        const std::string verdict =
            job->message.property(dedupe::verdictProperty).value_or(Value()).toText();
        job->isDuplicate = verdict == "TRUE";
        job->isFullState = job->isDuplicate || verdict == "FALSE";
    } else if (const auto place = readmodel::documentPlaceOf(job->message)) {
        job->key = {{}, place->path()}; // No process has the empty name.
        job->isFullState = true;
    }
    if (job->attempt > 1) {
        job->lostLocks = job->message.property(dialect::lastErrorProperty) ? 0 : job->attempt - 1;
        job->message.removeProperties({dialect::lastErrorProperty});
    }
    return job;
}

} // namespace weir::consumer
