#pragma once

#include "core/support/files/record_options.h"
#include "core/support/result.h"

#include <cstdint>
#include <stop_token>

namespace weir::feeds {

/// How a sample file had best be keyed and compared. The reasons are sentences for people.
struct Proposal
{
    struct Field
    {
        std::string name;    ///< As `keyFields` takes it: a nested one by its pointer.
        std::string pointer; ///< As `ignore` takes it.
        std::string example;
        bool isInArray = false; ///< And so cannot be part of a key.
        std::string whyIgnored; ///< Empty if it should be compared.
    };

    std::vector<Field> fields;
    std::vector<std::string> keyFields; ///< Empty if nothing is fit.
    std::string whyKey;                 ///< Or why there is none.
    bool keyRepeats = false;
    std::string records; ///< What that option must be, for the surveyed records to be sent.

    std::vector<std::string> ignored() const;
};

/// Blocks while it reads the file's first records.
Result<Proposal> propose(const std::string &path, const files::RecordOptions &options,
                         const std::stop_token &stop);

/// "runways-day2.csv.gz" gives "Runways", or a known process's spelling of that. It is never empty.
std::string proposeProcess(const std::string &path, const std::vector<std::string> &known = {});

} // namespace weir::feeds
