#include "core/handlers/schema_keywords.h"

#include "core/base/text.h"

#include <QDate>
#include <QRegularExpression>

#include <map>
#include <set>

namespace weir::handlers {
namespace {

using Words = std::set<std::string_view>;

QString decoded(std::string_view text)
{
    return QString::fromUtf8(text.data(), qsizetype(text.size()));
}

QRegularExpression compiled(const std::string &pattern)
{
    return QRegularExpression(decoded(pattern));
}

Result<> prepareKeyword(json::Node &keyword)
{
    static const Words later = {"prefixItems",       "unevaluatedItems", "unevaluatedProperties",
                                "dependentRequired", "dependentSchemas", "minContains",
                                "maxContains",       "$dynamicRef",      "$recursiveRef"};
    static const Words data = {"const", "enum", "default", "examples"};
    static const Words schemasByName = {"properties", "patternProperties", "dependencies",
                                        "definitions", "$defs"};
    if (later.contains(keyword.name))
        return fail(ErrorKind::BadInput, "'{}' is newer than draft 7, so it cannot be checked",
                    keyword.name);
    if (keyword.name == "$ref" && !keyword.text.starts_with('#'))
        return fail(ErrorKind::BadInput, "'$ref' may point only into the same file, not to '{}'",
                    oneLine(keyword.text, 80));
    if (keyword.name == "pattern" && !compiled(keyword.text).isValid())
        return fail(ErrorKind::BadInput, "the pattern '{}' is not valid: {}",
                    oneLine(keyword.text, 80), compiled(keyword.text).errorString().toStdString());

    if (keyword.name == "pattern" || keyword.name == "format") {
        keyword.name = keyword.name == "pattern" ? ownPattern : ownFormat;
    } else if (schemasByName.contains(keyword.name)) {
        for (json::Node &schema : keyword.children)
            WEIR_TRY(prepareKeywords(schema));
    } else if (!data.contains(keyword.name)) {
        return prepareKeywords(keyword);
    }
    return {};
}

} // namespace

Result<> prepareKeywords(json::Node &schema)
{
    for (json::Node &child : schema.children)
        WEIR_TRY(schema.kind == json::Node::Kind::Object ? prepareKeyword(child)
                                                         : prepareKeywords(child));
    return {};
}

TextRule patternRule(const std::string &pattern)
{
    return [expression = compiled(pattern), pattern](std::string_view text) {
        return expression.match(decoded(text)).hasMatch()
                   ? std::string()
                   : fmt::format("The pattern {} does not match '{}'.", pattern, oneLine(text, 60));
    };
}

TextRule formatRule(const std::string &format)
{
    const std::string date = R"((?<date>\d{4}-\d\d-\d\d))";
    const std::string time =
        R"(([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?([Zz]|[+-]([01]\d|2[0-3]):[0-5]\d))";
    const std::map<std::string, std::string> shapes = {
        {"date", date},
        {"time", time},
        {"date-time", date + "[Tt]" + time},
        {"email", R"([^@\s]+@[^@\s]+)"},
        {"uuid", "[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}"}};
    if (!shapes.contains(format)) // The standard makes other formats mere annotations.
        return [](std::string_view) { return std::string(); };

    const QRegularExpression shape(QRegularExpression::anchoredPattern(decoded(shapes.at(format))));
    return [shape, format](std::string_view text) {
        const QRegularExpressionMatch match = shape.match(decoded(text));
        const QString day = match.captured("date");
        return match.hasMatch() && (day.isNull() || QDate::fromString(day, Qt::ISODate).isValid())
                   ? std::string()
                   : fmt::format("The format is {}, which '{}' is not.", format, oneLine(text, 60));
    };
}

std::string keywordBehind(std::string_view problem)
{
    static constexpr std::pair<std::string_view, const char *> signs[] = {
        {"The pattern ", "pattern"},
        {"The format ", "format"},
        {"Missing required", "required"},
        {"Missing dependency", "dependencies"},
        {"Object contains a property", "additionalProperties"},
        {"'type'", "type"},
        {"'const'", "const"},
        {"'contains'", "contains"},
        {"'not'", "not"},
        {"enum values", "enum"},
        {"less than or equal", "maximum"},
        {"less than", "exclusiveMaximum"},
        {"greater than or equal", "minimum"},
        {"greater than", "exclusiveMinimum"},
        {"multiple of", "multipleOf"},
        {"String should be no more", "maxLength"},
        {"String should be no fewer", "minLength"},
        {"Array should contain no more", "maxItems"},
        {"Array should contain no fewer", "minItems"},
        {"Object should have no more", "maxProperties"},
        {"Object should have no fewer", "minProperties"},
        {"uniqueness", "uniqueItems"},
        {"anyOf", "anyOf"},
        {"oneOf", "oneOf"},
        {"exactly one child", "oneOf"},
        {"item", "items"}};
    for (const auto &[sign, keyword] : signs) {
        if (problem.find(sign) != std::string_view::npos)
            return keyword;
    }
    return "schema";
}

} // namespace weir::handlers
