#include "core/handlers/body.h"
#include "core/project/builtin/builtin.h"
#include "core/project/builtin/schema_circles.h"
#include "core/project/builtin/schema_keywords.h"
#include "core/support/files/text_reader.h"
#include "core/support/json/pointer.h"
#include "core/support/text.h"

#include <valijson/adapters/rapidjson_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include <algorithm>

namespace weir::handlers {
namespace {

using valijson::adapters::RapidJsonAdapter;

constexpr std::size_t maxSchemaBytes = 1 << 20;
// Names go through std::regex for patternProperties, and it recurses for each character.
constexpr std::size_t maxNameBytes = 1024;

json::Node shallowNodeOf(const valijson::adapters::Adapter &value)
{
    if (value.isString())
        return json::Node::string(value.asString());
    if (value.isNumber())
        return json::Node::real(value.getNumber());
    if (value.isBool())
        return json::Node::boolean(value.getBool());
    return value.isArray()    ? json::Node::array()
           : value.isObject() ? json::Node::object()
                              : json::Node();
}

class OwnConstraint : public valijson::constraints::PolyConstraint
{
public:
    explicit OwnConstraint(ValueRule rule) : m_rule(std::move(rule)) {}

    bool validate(const valijson::adapters::Adapter &target,
                  const std::vector<std::string> &context,
                  valijson::ValidationResults *results) const override
    {
        const std::string problem = m_rule(shallowNodeOf(target));
        if (results && !problem.empty())
            results->pushError(context, problem);
        return problem.empty();
    }

private:
    Constraint *cloneInto(void *place) const override { return new (place) OwnConstraint(*this); }
    std::size_t sizeOf() const override { return sizeof(OwnConstraint); }

    ValueRule m_rule;
};

class OwnConstraintBuilder : public valijson::ConstraintBuilder
{
public:
    explicit OwnConstraintBuilder(const OwnKeyword &keyword) : m_keyword(keyword) {}

    valijson::constraints::Constraint *make(const valijson::adapters::Adapter &value) const override
    {
        json::Node argument = shallowNodeOf(value);
        if (value.isArray())
            value.applyToArray([&argument](const valijson::adapters::Adapter &item) {
                argument.add({}, shallowNodeOf(item));
                return true;
            });
        return new OwnConstraint(m_keyword.makeRule(argument));
    }

private:
    const OwnKeyword &m_keyword;
};

bool hasOverlongName(const json::Node &node)
{
    return node.name.size() > maxNameBytes || std::ranges::any_of(node.children, hasOverlongName);
}

Result<> load(const json::Node &node, rapidjson::Document &document)
{
    if (hasOverlongName(node))
        return fail(ErrorKind::BadInput, "A member's name has more than {} bytes.", maxNameBytes);
    if (document.Parse<rapidjson::kParseFullPrecisionFlag>(json::compact(node).c_str())
            .HasParseError())
        return fail(ErrorKind::BadInput, "A number is too large to be checked.");
    return {};
}

// Valijson gives "<root>", and then each step in brackets.
std::string pointerOf(const std::vector<std::string> &context)
{
    std::string pointer;
    for (std::size_t i = 1; i < context.size(); ++i)
        pointer += json::pointerStep(context[i].substr(1, context[i].size() - 2));
    return pointer;
}

// The innermost cause comes first. But if no alternative fits, the first one is not to blame.
valijson::ValidationResults::Error mainError(valijson::ValidationResults &results)
{
    valijson::ValidationResults::Error main{{}, "The schema allows nothing here."};
    results.popError(main);
    for (valijson::ValidationResults::Error outer; results.popError(outer);) {
        if (const std::string keyword = keywordBehind(outer.description);
            (keyword == "anyOf" || keyword == "oneOf")
            && pointerOf(main.context).starts_with(pointerOf(outer.context)))
            main = outer;
    }
    return main;
}

std::optional<Breach> firstBreach(const valijson::Schema &schema, const Message &message)
{
    rapidjson::Document document;
    const Result<json::Node> body = jsonOf(message);
    if (const Result<> loaded =
            body.and_then([&](const json::Node &node) { return load(node, document); });
        !loaded)
        return Breach{{}, "json", loaded.error().message};

    valijson::ValidationResults results;
    if (valijson::Validator().validate(schema, RapidJsonAdapter(document), &results))
        return {};

    const valijson::ValidationResults::Error error = mainError(results);
    const std::string place = pointerOf(error.context);
    std::string problem = oneLine(error.description, 600);
    if (const json::Node *value = json::valueAt(*body, place); value && !value->isContainer())
        problem += fmt::format("{} The value is {}.", problem.ends_with('.') ? "" : ".",
                               oneLine(json::compact(*value), 60));
    return Breach{oneLine(place, 400), keywordBehind(error.description), problem};
}

Result<Check> compile(std::string_view text)
{
    WEIR_ASSIGN(json::Node source, json::parse(text));
    if (source.kind != json::Node::Kind::Object)
        return fail(ErrorKind::BadInput, "it is not a JSON object");
    const json::Node *draft = source.find("$schema");
    const bool isDraft4 = draft && draft->text.find("draft-04") != std::string::npos;
    WEIR_TRY(refuseCircles(source));
    WEIR_TRY(prepareKeywords(source));
    rapidjson::Document document;
    WEIR_TRY(load(source, document));

    const auto schema = std::make_shared<valijson::Schema>();
    valijson::SchemaParser parser(isDraft4 ? valijson::SchemaParser::kDraft4
                                           : valijson::SchemaParser::kDraft7);
    for (const OwnKeyword &keyword : ownKeywords())
        parser.addConstraintBuilder(keyword.alias(), new OwnConstraintBuilder(keyword));
    try {
        parser.populateSchema(RapidJsonAdapter(document), *schema);
    } catch (const std::exception &exception) {
        return fail(ErrorKind::BadInput, "{}", oneLine(exception.what(), 300));
    }
    return [schema](const Message &message) { return firstBreach(*schema, message); };
}

} // namespace

Result<Check> schemaCheck(const std::string &path)
{
    WEIR_ASSIGN(const auto reader, files::TextReader::open(path));
    WEIR_ASSIGN(const std::string_view text, reader->lookAhead(maxSchemaBytes + 1));
    if (text.size() > maxSchemaBytes)
        return fail(ErrorKind::BadInput, "{} is larger than the 1 MiB that a schema may have.",
                    path);
    return compile(text).map_error([&path](const Error &error) {
        return Error{error.kind,
                     fmt::format("the schema {} cannot be used: {}{}", path, error.message,
                                 error.message.ends_with('.') ? "" : ".")};
    });
}

} // namespace weir::handlers
