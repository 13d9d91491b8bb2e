#include "core/support/files/records.h"

#include "core/support/files/json_records.h"
#include "core/support/files/table_records.h"
#include "core/support/text.h"

#include <QFileInfo>

namespace weir::files {
namespace {

Result<bool> holdsJson(TextReader &reader)
{
    constexpr std::size_t sampleBytes = 4096;
    WEIR_ASSIGN(const std::string_view start, reader.lookAhead(sampleBytes));
    const std::string_view content = trimmed(start);
    if (content.empty() && start.size() < sampleBytes)
        return fail(ErrorKind::BadInput, "{} is empty.", reader.path());

    const QString suffix = QFileInfo(QString::fromStdString(reader.path())).suffix().toLower();
    if (suffix == "csv" || suffix == "tsv")
        return false;
    return suffix == "json" || suffix == "jsonl" || suffix == "ndjson" || content.starts_with('{')
           || content.starts_with('[');
}

} // namespace

Result<> readRecords(const std::string &path, const RecordOptions &options,
                     const RecordVisitor &visit)
{
    if (trimmed(options.keyField).empty())
        return fail(ErrorKind::BadInput, "The name of the key field is empty.");
    WEIR_ASSIGN(const auto reader, TextReader::open(path, options.encoding));
    WEIR_ASSIGN(const bool isJson, holdsJson(*reader));
    return (isJson ? readJsonRecords : readTableRecords)(*reader, options.keyField, visit);
}

Result<std::vector<std::string>> readFieldNames(const std::string &path,
                                                const std::string &encoding)
{
    WEIR_ASSIGN(const auto reader, TextReader::open(path, encoding));
    WEIR_ASSIGN(const bool isJson, holdsJson(*reader));
    return isJson ? readJsonFieldNames(*reader) : readTableFieldNames(*reader);
}

} // namespace weir::files
