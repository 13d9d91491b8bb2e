#include "core/bus/servicebus/atom_xml.h"
#include "core/support/text.h"

#include <algorithm>

namespace weir::servicebus {
namespace {

using namespace atom;

constexpr std::array correlationFields = {"CorrelationId",    "MessageId",  "To",
                                          "ReplyTo",          "Label",      "SessionId",
                                          "ReplyToSessionId", "ContentType"};
constexpr std::string_view systemPrefix = "sys.";

QString typeOf(const QXmlStreamReader &xml)
{
    return xml.attributes().value(schemaNamespace, "type").toString().section(':', -1);
}

Value readTypedValue(QXmlStreamReader &xml)
{
    const QString type = typeOf(xml);
    const QString text = xml.readElementText();
    if (type == "int" || type == "long")
        return Value::int64(text.toLongLong());
    if (type == "double")
        return Value::real(text.toDouble());
    return type == "boolean" ? Value::boolean(text == "true") : Value::text(text.toStdString());
}

void readFilter(QXmlStreamReader &xml, Rule &rule)
{
    const QString type = typeOf(xml);
    rule.filter = type == "FalseFilter" ? "1=0" : "1=1";
    Properties equalities;
    while (!xml.atEnd()
           && (xml.readNext() != QXmlStreamReader::EndElement || xml.name() != u"Filter")) {
        const std::string name = xml.isStartElement() ? xml.name().toString().toStdString() : "";
        if (name == "SqlExpression")
            rule.filter = xml.readElementText().toStdString();
        else if (name == "Parameters")
            xml.skipCurrentElement();
        else if (name == "Key")
            equalities.push_back({xml.readElementText().toStdString()});
        else if (name == "Value" && !equalities.empty())
            equalities.back().value = readTypedValue(xml);
        else if (std::ranges::find(correlationFields, name) != correlationFields.end())
            if (const Value value = readTypedValue(xml); !value.toText().empty())
                equalities.push_back({std::string(systemPrefix) + name, value});
    }
    if (type == "CorrelationFilter")
        rule = Rule::correlating(rule.name, std::move(equalities));
}

void readRuleField(QXmlStreamReader &xml, Rule &rule)
{
    if (xml.name() == u"title" || xml.name() == u"Name")
        rule.name = xml.readElementText().toStdString();
    else if (xml.name() == u"Filter")
        readFilter(xml, rule);
    else if (xml.name() == u"SqlExpression") // The filter has taken its own.
        rule.action = xml.readElementText().toStdString();
}

void startTyped(QXmlStreamWriter &xml, const char *name, const QString &type)
{
    xml.writeStartElement(name);
    xml.writeAttribute(schemaNamespace, "type", type);
}

void writeCorrelation(QXmlStreamWriter &xml, const Properties &equalities)
{
    for (const char *field : correlationFields) {
        if (const Value value = valueIn(equalities, std::string(systemPrefix) + field);
            !value.isNull())
            element(xml, field, value.toText());
    }
    const auto isOwn = [](const Property &test) { return !test.name.starts_with(systemPrefix); };
    if (std::ranges::none_of(equalities, isOwn))
        return;
    xml.writeStartElement("Properties");
    // Microsoft's SDK takes a type's prefix to be four letters long, as Azure's is.
    xml.writeNamespace("http://www.w3.org/2001/XMLSchema", "d6p1");
    for (const Property &test : equalities) {
        if (!isOwn(test))
            continue;
        const Value::Kind kind = test.value.kind();
        xml.writeStartElement("KeyValueOfstringanyType");
        element(xml, "Key", test.name);
        startTyped(xml, "Value",
                   kind == Value::Kind::Integer   ? "d6p1:int"
                   : kind == Value::Kind::Real    ? "d6p1:double"
                   : kind == Value::Kind::Boolean ? "d6p1:boolean"
                                                  : "d6p1:string");
        xml.writeCharacters(QString::fromStdString(test.value.toText()));
        xml.writeEndElement();
        xml.writeEndElement();
    }
    xml.writeEndElement();
}

void writeRuleEntry(QXmlStreamWriter &xml, const Rule &rule, const std::string &subscriptionUrl)
{
    const bool isRequest = subscriptionUrl.empty();
    startEntry(xml, isRequest ? "" : subscriptionUrl + "/Rules/" + rule.name,
               isRequest ? "" : rule.name, "RuleDescription");
    writeRuleFields(xml, rule);
    endEntry(xml);
}

} // namespace

void atom::writeRuleFields(QXmlStreamWriter &xml, const Rule &rule)
{
    startTyped(xml, "Filter", rule.correlation ? "CorrelationFilter" : "SqlFilter");
    if (rule.correlation)
        writeCorrelation(xml, *rule.correlation);
    else
        element(xml, "SqlExpression", rule.filter);
    xml.writeEndElement();
    startTyped(xml, "Action", rule.action.empty() ? "EmptyRuleAction" : "SqlRuleAction");
    if (!rule.action.empty())
        element(xml, "SqlExpression", rule.action);
    xml.writeEndElement();
    element(xml, "Name", rule.name);
}

std::string writeAtomRule(const Rule &rule, const std::string &subscriptionUrl)
{
    return document([&](QXmlStreamWriter &xml) { writeRuleEntry(xml, rule, subscriptionUrl); });
}

std::string writeAtomRules(const std::vector<Rule> &rules, const std::string &subscriptionUrl)
{
    return document([&](QXmlStreamWriter &xml) {
        xml.writeStartElement("feed");
        xml.writeDefaultNamespace(feedNamespace);
        for (const Rule &rule : rules)
            writeRuleEntry(xml, rule, subscriptionUrl);
    });
}

Result<std::vector<Rule>> readAtomRules(const std::string &xml)
{
    return readEntries(xml, readRuleField);
}

} // namespace weir::servicebus
