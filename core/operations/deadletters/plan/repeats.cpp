#include "core/operations/deadletters/plan/repeats.h"

#include "core/bus/dialect/places.h"
#include "core/operations/deadletters/history/journal.h"
#include "core/operations/deadletters/letter.h"
#include "core/project/workspace/looking.h"
#include "core/support/text.h"

#include <algorithm>

namespace weir::deadletters {

void ImportRepeats::add(const Message &imported)
{
    m_digest += imported.fingerprint();
    if (const dialect::Position position = positionOf(imported); position.sequence != 0)
        m_originals.emplace(dialect::identityAt(position),
                            imported.field(Message::Field::MessageId).toText());
}

std::string ImportRepeats::digest() const
{
    return fmt::format("{:016x}", m_digest);
}

Result<std::vector<std::string>> ImportRepeats::cautions(const workspace::Workspace &workspace,
                                                         const Request &request,
                                                         const std::stop_token &stop) const
{
    std::vector<std::string> found;
    WEIR_ASSIGN(const Journal journal, Journal::open(workspace));
    WEIR_ASSIGN(const std::vector<JobRecord> jobs, journal.jobs());
    const auto earlier = std::ranges::find_if(jobs, [&](const JobRecord &job) {
        return job.request.fileDigest == digest() && equalIgnoringCase(job.request.to, request.to)
               && job.counts.done > 0;
    });
    if (earlier != jobs.end())
        found.push_back(fmt::format(
            "Job {} has already imported {} of these, at {}. This sends them a second time",
            earlier->id, grouped(earlier->counts.done), isoText(earlier->began)));
    if (m_originals.empty())
        return found;

    const auto [lowest, highest] = std::ranges::minmax_element(
        m_originals, {}, [](const auto &entry) { return entry.first.sequence; });
    const bool isNumbered = workspace.capabilities().positions;
    std::int64_t present = 0;
    const auto count = [&, last = highest->first.sequence](const Message &letter) {
        const dialect::Position position = dialect::identityAt(positionOf(letter));
        const auto original = m_originals.find(position);
        present += original != m_originals.end()
                           && original->second == letter.field(Message::Field::MessageId).toText()
                       ? 1
                       : 0;
        return !isNumbered || position.sequence < last;
    };
    // Importing takes no right to listen, and a topic has no dead letters.
    std::ignore = workspace::peek(workspace, request.source.text(), INT64_MAX, count, stop,
                                  isNumbered ? lowest->first.sequence : 0);
    if (present > 0)
        found.push_back(fmt::format("The originals of {} are still dead letters of {}. Discard "
                                    "those, or a replay will deliver them again",
                                    counted(present, "message"), request.to));
    return found;
}

} // namespace weir::deadletters
