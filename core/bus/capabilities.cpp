#include "core/bus/capabilities.h"

namespace weir::bus {

std::vector<std::string> Capabilities::limits() const
{
    std::vector<std::string> sentences;
    const auto unless = [&sentences](bool has, const char *sentence) {
        if (!has)
            sentences.emplace_back(sentence);
    };
    unless(positions, "No sequence numbers: dedupe relies on being its queue's only consumer, and "
                      "on the order of redeliveries.");
    unless(safePeek,
           scans ? "No safe peek: queues are scanned on request, where that can delete nothing."
                 : "No safe peek: messages and dead letters cannot be browsed or replayed.");
    unless(reasons, "No dead-letter reasons: the broker decides what becomes of a rejected "
                    "message, and may drop it.");
    unless(counts, "No counts.");
    unless(listing,
           counts ? "No list of entities over AMQP: those beyond the project's show only if a "
                    "management API answers, and counts leave out messages in a consumer's hands."
                  : "No management: create the entities with the broker's own tools.");
    unless(sessions, "No message sessions, scheduling or deferral.");
    return sentences;
}

} // namespace weir::bus
