#include "core/project/dedupe_settings.h"

#include "core/support/json/pointer.h"
#include "core/support/text.h"

#include <QRegularExpression>

namespace weir::project {
namespace {

Result<> readStore(const Section &section, DedupeSettings &stage)
{
    WEIR_TRY(section.readChoice("store", stage.store, {"sqlite", "azure-table"}));
    for (const char *key : {"table", "table_connection"}) {
        if (section.has(key) && !stage.isShared())
            return section.error(key, fmt::format("'{}' needs store = \"azure-table\".", key));
    }
    WEIR_TRY(section.read("table", stage.table));
    if (const Result<> named = checkTableName(stage.table); !named)
        return section.error("table", named.error().message);
    if (!section.has("table_connection"))
        return {};
    WEIR_ASSIGN(const std::string reference, section.required("table_connection"));
    if (!QString::fromStdString(reference).contains(QRegularExpression(R"(\A\$\{\w+\}\z)")))
        return section.error("table_connection",
                             "a connection string is a secret. Name an environment variable in "
                             "its place: \"${NAME}\".");
    stage.connectionVariable = reference.substr(2, reference.size() - 3);
    return {};
}

Result<> readStageKey(const Section &section, DedupeSettings &stage)
{
    WEIR_TRY(section.read("process", stage.process));
    if (section.has("process") && trimmed(stage.process).empty())
        return section.error("process", "'process' is empty.");
    WEIR_TRY(section.readOneOrMore("key", stage.keyFields));
    const auto isBlank = [](const std::string &field) { return trimmed(field).empty(); };
    if (section.has("key")
        && (stage.keyFields.empty() || std::ranges::any_of(stage.keyFields, isBlank)))
        return section.error("key", "'key' must name a field of the body, or list several.");
    return {};
}

} // namespace

Result<> readDedupeSettings(const Section &section, DedupeSettings &stage)
{
    WEIR_TRY(section.readChoice("compare", stage.compare, {"bytes", "json"}));
    WEIR_TRY(section.readChoice("duplicates", stage.duplicates, {"tag", "drop"}));
    WEIR_TRY(section.read("keep_bodies", stage.keepBodies));
    WEIR_TRY(section.read("ignore", stage.ignore));
    if (!stage.ignore.empty() && stage.compare != DedupeSettings::Compare::Json)
        return section.error("ignore", "'ignore' needs compare = \"json\".");
    for (const std::string &pointer : stage.ignore) {
        if (!json::parsePointer(pointer))
            return section.error("ignore",
                                 fmt::format("'{}' is not a JSON pointer such as \"/exportedAt\".",
                                             oneLine(pointer, 60)));
    }
    WEIR_TRY(section.read("deletions", stage.deletions));
    WEIR_TRY(section.read("deletion_limit", stage.deletionLimit, 0, 100));
    if (section.has("deletion_limit") && !section.has("deletions"))
        return section.error("deletion_limit", "'deletion_limit' needs deletions = true.");
    WEIR_TRY(section.read("ledger_days", stage.ledgerDays, 0, 3660));
    WEIR_TRY(readStageKey(section, stage));
    return readStore(section, stage);
}

} // namespace weir::project
