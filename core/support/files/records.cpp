#include "core/support/files/records.h"

#include "core/support/files/json_records.h"
#include "core/support/files/table_records.h"
#include "core/support/text.h"

#include <QFileInfo>

#include <algorithm>

namespace weir::files {
namespace {

constexpr std::size_t leastRawLimit = 4 << 20;

Result<bool> holdsJson(TextReader &reader, const RecordOptions &options)
{
    constexpr std::size_t sampleBytes = 4096;
    WEIR_ASSIGN(const std::string_view start, reader.lookAhead(sampleBytes));
    const std::string_view content = trimmed(start);
    if (content.empty() && start.size() < sampleBytes)
        return fail(ErrorKind::BadInput, "{} is empty.", reader.path());

    const QString suffix = QFileInfo(QString::fromStdString(reader.name())).suffix().toLower();
    if (suffix == "csv" || suffix == "tsv")
        return false;
    if (suffix == "json" || suffix == "jsonl" || suffix == "ndjson")
        return true;
    return options.separator.empty() && (content.starts_with('{') || content.starts_with('['));
}

} // namespace

Result<> readRecords(const std::string &path, const RecordOptions &options,
                     const RecordVisitor &visit, std::size_t largestBody)
{
    const auto isUnnamed = [](const std::string &field) { return trimmed(field).empty(); };
    if (std::ranges::any_of(options.keyFields, isUnnamed))
        return fail(ErrorKind::BadInput, "The name of the key field is empty.");
    WEIR_ASSIGN(const auto reader, TextReader::open(path, options));
    WEIR_ASSIGN(const bool isJson, holdsJson(*reader, options));
    // Quotes and white space make a record larger in its file than in its message.
    const std::size_t maxBytes = std::max(leastRawLimit, 4 * largestBody);
    if (!isJson)
        return readTableRecords(*reader, options, maxBytes, visit);
    WEIR_ASSIGN(const auto scout, TextReader::open(path, options));
    WEIR_ASSIGN(const RecordsPlace place, findRecords(*scout, options, maxBytes));
    return readJsonRecords(*reader, place, options.keyFields, maxBytes, visit);
}

Result<std::vector<std::string>> readFieldNames(const std::string &path,
                                                const RecordOptions &options)
{
    constexpr std::size_t maxBytes = 400 << 20; // As for the largest message of any bus.
    WEIR_ASSIGN(const auto reader, TextReader::open(path, options));
    WEIR_ASSIGN(const bool isJson, holdsJson(*reader, options));
    if (!isJson)
        return readTableFieldNames(*reader, options);
    WEIR_ASSIGN(const auto scout, TextReader::open(path, options));
    WEIR_ASSIGN(const RecordsPlace place, findRecords(*scout, options, maxBytes));
    return readJsonFieldNames(*reader, place, maxBytes);
}

} // namespace weir::files
