#include "core/base/text.h"
#include "core/files/text_reader.h"
#include "core/handlers/body.h"
#include "core/handlers/check.h"
#include "core/handlers/schema_keywords.h"
#include "core/json/pointer.h"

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

class TextConstraint : public valijson::constraints::PolyConstraint
{
public:
    explicit TextConstraint(TextRule rule) : m_rule(std::move(rule)) {}

    bool validate(const valijson::adapters::Adapter &target,
                  const std::vector<std::string> &context,
                  valijson::ValidationResults *results) const override
    {
        const std::string problem = target.isString() ? m_rule(target.asString()) : std::string();
        if (results && !problem.empty())
            results->pushError(context, problem);
        return problem.empty();
    }

private:
    Constraint *cloneInto(void *place) const override { return new (place) TextConstraint(*this); }
    std::size_t sizeOf() const override { return sizeof(TextConstraint); }

    TextRule m_rule;
};

template<TextRule (*makeRule)(const std::string &)>
class TextConstraintBuilder : public valijson::ConstraintBuilder
{
public:
    valijson::constraints::Constraint *make(const valijson::adapters::Adapter &value) const override
    {
        return new TextConstraint(makeRule(value.asString()));
    }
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

std::optional<Breach> firstBreach(const valijson::Schema &schema, const Message &message)
{
    rapidjson::Document document;
    const Result<> loaded =
        jsonOf(message).and_then([&](const json::Node &node) { return load(node, document); });
    if (!loaded)
        return Breach{{}, "json", loaded.error().message};
    valijson::ValidationResults results;
    if (valijson::Validator().validate(schema, RapidJsonAdapter(document), &results))
        return {};
    // The innermost cause comes first.
    valijson::ValidationResults::Error error{{}, "The schema allows nothing here."};
    results.popError(error);
    return Breach{oneLine(pointerOf(error.context), 400), keywordBehind(error.description),
                  oneLine(error.description, 600)};
}

Result<Check> compile(std::string_view text)
{
    WEIR_ASSIGN(json::Node source, json::parse(text));
    if (source.kind != json::Node::Kind::Object)
        return fail(ErrorKind::BadInput, "it is not a JSON object");
    const json::Node *draft = source.find("$schema");
    const bool isDraft4 = draft && draft->text.find("draft-04") != std::string::npos;
    WEIR_TRY(prepareKeywords(source));
    rapidjson::Document document;
    WEIR_TRY(load(source, document));

    const auto schema = std::make_shared<valijson::Schema>();
    valijson::SchemaParser parser(isDraft4 ? valijson::SchemaParser::kDraft4
                                           : valijson::SchemaParser::kDraft7);
    parser.addConstraintBuilder(ownPattern, new TextConstraintBuilder<patternRule>);
    parser.addConstraintBuilder(ownFormat, new TextConstraintBuilder<formatRule>);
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
