#include "core/operations/deadletters/history/finding.h"

#include "core/bus/dialect/places.h"
#include "core/support/retry.h"
#include "core/support/text.h"

namespace weir::deadletters {

bool mentions(const Journal &journal, const JobRecord &job, const Item &item,
              const std::string &text)
{
    const auto isIn = [&text](const std::string &whole) {
        return caseFolded(whole).find(text) != std::string::npos;
    };
    if (text.empty()
        || isIn(joined({dialect::sequenceText(item.position.sequence), item.messageId, item.name,
                        nameOf(item.state), item.newId, item.note},
                       "\n")))
        return true;
    const Result<Message> copy = journal.copyOf(job, item);
    return copy && isIn(copy->field(Message::Field::CorrelationId).toText());
}

Result<std::vector<JobRecord>> jobsMentioning(const Journal &journal,
                                              const std::vector<JobRecord> &jobs,
                                              const std::string &text, const std::stop_token &stop)
{
    std::vector<JobRecord> found;
    for (const JobRecord &job : jobs) {
        bool isFound = caseFolded(titleOf(job.request) + '\n' + job.request.operatorNote).find(text)
                       != std::string::npos;
        if (!isFound && !job.elsewhere)
            WEIR_TRY(journal.items(job.id, [&](const Item &item) {
                isFound = mentions(journal, job, item, text);
                return !isFound && !stop.stop_requested();
            }));
        WEIR_TRY(unlessStopped(stop));
        if (isFound)
            found.push_back(job);
    }
    return found;
}

} // namespace weir::deadletters
