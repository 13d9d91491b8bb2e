#include "core/operations/deadletters/job.h"

#include "core/support/text.h"

namespace weir::deadletters {

void Counts::add(Item::State state, std::int64_t number)
{
    using enum Item::State;
    selected += number;
    done += state == Done ? number : 0;
    skipped += state == Skipped ? number : 0;
    failed += state == Failed || state == Diverted ? number : 0;
}

std::string Counts::summary() const
{
    std::string text = grouped(done) + " done";
    for (const auto &[number, word] : {std::pair(skipped, "skipped"), std::pair(failed, "failed"),
                                       std::pair(remaining(), "left")}) {
        if (number > 0)
            text += fmt::format(", {} {}", grouped(number), word);
    }
    return text;
}

std::string nameOf(Item::State state)
{
    return std::array{"waiting", "unknown", "sent", "done", "skipped", "failed", "diverted"}.at(
        std::size_t(state));
}

std::string nameOf(JobRecord::State state)
{
    return std::array{"running", "interrupted", "stopped", "cancelled", "finished"}.at(
        std::size_t(state));
}

std::string titleOf(const Request &request)
{
    if (request.action == Action::Change)
        return request.change;
    if (request.action == Action::Import)
        return "Import into " + request.to;
    if (request.action == Action::Restore && request.restoredJob == 0) // At another desk.
        return "Restore saved copies to " + request.source.entity;
    if (request.action == Action::Restore)
        return fmt::format("Restore job {} to {}", request.restoredJob, request.source.entity);
    const bool isTransfer = request.source.subQueue == dialect::SubQueue::TransferDeadLetters;
    return fmt::format("{} from {}{}{}", request.verb(), request.source.entity,
                       isTransfer ? " (transfer)" : "",
                       request.to.empty() ? "" : " to " + request.to);
}

} // namespace weir::deadletters
