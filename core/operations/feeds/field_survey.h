#pragma once

#include "core/support/files/record_options.h"
#include "core/support/result.h"

#include <cstdint>
#include <stop_token>

namespace weir::feeds {

/// What a file's first records have in one field.
struct SurveyedField
{
    std::string pointer; ///< With `*` for each place in an array.
    std::string name;    ///< Its last step that is a name.
    int depth = 0;       ///< 0 for a column, or a member of the record itself.
    bool isInArray = false;
    std::vector<std::string> firstValues; ///< Those that are not empty, shortened.
    std::string lowest;                   ///< As text.
    std::string highest;
    /// One for each record, until one lacks a value that could be part of a key.
    std::vector<std::size_t> hashes;
};

struct FieldSurvey
{
    std::size_t records = 0;
    bool isWhole = true;               ///< The file has no more.
    std::vector<SurveyedField> fields; ///< In the file's order.
};

/// Reads at most 100,000 records or 32 MiB, and 500 fields. A mistake further down only ends the
/// survey: it is for the feed's check to report. `options.keyFields` only helps to tell a record
/// from a wrapper.
Result<FieldSurvey> surveyFields(const std::string &path, files::RecordOptions options,
                                 const std::stop_token &stop);

/// The array whose items are the records if no key is given, although with this key the object
/// around it is the record. Mostly empty.
std::string arrayHiddenByKey(const std::string &path, files::RecordOptions options);

} // namespace weir::feeds
