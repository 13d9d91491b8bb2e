#include "core/project/builtin/schema_keywords.h"

#include "core/support/error_text.h"
#include "core/support/text.h"

#include <QDate>
#include <QRegularExpression>

#include <array>
#include <cfloat>
#include <cmath>
#include <map>
#include <set>

namespace weir::handlers {
namespace {

using Words = std::set<std::string_view>;
using Kind = json::Node::Kind;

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
                    oneLine(keyword.text, 80), errorTextOf(compiled(keyword.text)));

    const auto own = std::ranges::find(ownKeywords(), keyword.name, &OwnKeyword::name);
    if (own != ownKeywords().end() && keyword.kind != Kind::Object) {
        keyword.name = own->alias();
    } else if (schemasByName.contains(keyword.name)) {
        for (json::Node &schema : keyword.children)
            WEIR_TRY(prepareKeywords(schema));
    } else if (!data.contains(keyword.name)) {
        return prepareKeywords(keyword);
    }
    return {};
}

// Valijson would use std::regex, which knows no Unicode and overflows the stack on a long text.
ValueRule patternRule(const json::Node &argument)
{
    return
        [expression = compiled(argument.text), pattern = argument.text](const json::Node &value) {
            return value.kind != Kind::String || expression.match(decoded(value.text)).hasMatch()
                       ? std::string()
                       : fmt::format("The pattern {} does not match.", pattern);
        };
}

ValueRule formatRule(const json::Node &argument)
{
    const std::string &format = argument.text;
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
        return [](const json::Node &) { return std::string(); };

    const QRegularExpression shape(QRegularExpression::anchoredPattern(decoded(shapes.at(format))));
    return [shape, format](const json::Node &value) {
        if (value.kind != Kind::String)
            return std::string();
        const QRegularExpressionMatch match = shape.match(decoded(value.text));
        const QString day = match.captured("date");
        return match.hasMatch() && (day.isNull() || QDate::fromString(day, Qt::ISODate).isValid())
                   ? std::string()
                   : fmt::format("The format must be {}.", format);
    };
}

double numberOf(const json::Node &number)
{
    return QByteArray::fromStdString(number.text).toDouble();
}

// Valijson does not take 1.0 for an integer, and does not say what it expected.
ValueRule typeRule(const json::Node &argument)
{
    std::vector<std::string> types;
    for (const json::Node &type :
         argument.isContainer() ? argument.children : std::vector{argument})
        types.push_back(type.text);
    return [types](const json::Node &value) {
        constexpr std::array names = {"null", "boolean", "number", "string", "array", "object"};
        const char *actual = names.at(std::size_t(value.kind));
        const auto allows = [&types](const char *type) {
            return std::ranges::count(types, type) > 0;
        };
        if (allows(actual)
            || (value.kind == Kind::Number && allows("integer")
                && numberOf(value) == std::trunc(numberOf(value))))
            return std::string();
        return fmt::format("The type must be {}, not {}.", joined(types, " or "), actual);
    };
}

// In binary 19.99 is no exact multiple of 0.01, so the rounding of both is allowed for.
ValueRule multipleRule(const json::Node &argument)
{
    return [step = numberOf(argument)](const json::Node &value) {
        const double times = value.kind == Kind::Number ? numberOf(value) / step : 0;
        return std::abs(times - std::round(times)) <= 2 * DBL_EPSILON * std::abs(times)
                   ? std::string()
                   : fmt::format("It must be a multiple of {}.", step);
    };
}

} // namespace

Result<> prepareKeywords(json::Node &schema)
{
    for (json::Node &child : schema.children)
        WEIR_TRY(schema.kind == json::Node::Kind::Object ? prepareKeyword(child)
                                                         : prepareKeywords(child));
    return {};
}

std::span<const OwnKeyword> ownKeywords()
{
    static constexpr OwnKeyword keywords[] = {{"pattern", patternRule},
                                              {"format", formatRule},
                                              {"type", typeRule},
                                              {"multipleOf", multipleRule}};
    return keywords;
}

std::string keywordBehind(std::string_view problem)
{
    static constexpr std::pair<std::string_view, const char *> signs[] = {
        {"The pattern ", "pattern"},
        {"The format ", "format"},
        {"The type ", "type"},
        {"Missing required", "required"},
        {"Missing dependency", "dependencies"},
        {"Object contains a property", "additionalProperties"},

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
