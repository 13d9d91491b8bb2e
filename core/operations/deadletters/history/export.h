#pragma once

#include "core/operations/deadletters/history/journal.h"
#include "core/support/files/output_file.h"

namespace weir::deadletters {

/// Writes dead letters as JSON Lines that can be imported, or as CSV if the name ends in .csv.
class LetterExport
{
public:
    static Result<LetterExport> create(const std::string &path);

    void add(const Message &letter);
    /// Gives the number written.
    Result<std::int64_t> finish();

private:
    std::unique_ptr<files::OutputFile> m_file;
    std::int64_t m_count = 0;
};

json::Node toJson(const JobRecord &job);

using TextSink = std::function<void(std::string_view)>;

/// One line of JSON: the job, and under `messages` what became of each.
Result<> writeJobLine(const Journal &journal, const JobRecord &job, const TextSink &write);
/// As JSON Lines, or as CSV with a row for each message if the name ends in .csv.
Result<> exportHistory(const Journal &journal, const std::vector<JobRecord> &jobs,
                       const std::string &path);

} // namespace weir::deadletters
