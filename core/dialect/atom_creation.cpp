#include "core/dialect/atom_creation.h"

#include "core/dialect/atom_names.h"

#include <QXmlStreamWriter>
#include <algorithm>
#include <map>

namespace weir::dialect {
namespace {

// Each kind has its own order, and Azure silently ignores an element that is out of place.
std::vector<std::string_view> elementsOf(EntityKind kind)
{
    if (kind == EntityKind::Topic)
        return {"RequiresDuplicateDetection", "DuplicateDetectionHistoryTimeWindow",
                "MaxMessageSizeInKilobytes"};
    if (kind == EntityKind::Subscription)
        return {"LockDuration",     "RequiresSession", "DefaultRuleDescription",
                "MaxDeliveryCount", "ForwardTo",       "ForwardDeadLetteredMessagesTo"};
    return {"LockDuration",
            "RequiresDuplicateDetection",
            "RequiresSession",
            "DuplicateDetectionHistoryTimeWindow",
            "MaxDeliveryCount",
            "ForwardTo",
            "ForwardDeadLetteredMessagesTo",
            "MaxMessageSizeInKilobytes"};
}

/// An empty text leaves the element out.
std::map<std::string_view, std::string> textsOf(const EntitySettings &settings,
                                                const std::string &baseUrl)
{
    const auto url = [&baseUrl](const std::string &path) {
        return path.empty() ? path : baseUrl + '/' + path;
    };
    const bool detects = settings.duplicateWindow.count() > 0;
    // Only the Premium tier accepts a size.
    const bool hasOwnSize = settings.maxMessageKilobytes != EntitySettings().maxMessageKilobytes;
    return {{"LockDuration", fmt::format("PT{}S", settings.lockDuration.count())},
            {"RequiresDuplicateDetection", detects ? "true" : "false"},
            {"RequiresSession", settings.requiresSession ? "true" : "false"},
            {"DuplicateDetectionHistoryTimeWindow",
             detects ? fmt::format("PT{}S", settings.duplicateWindow.count()) : ""},
            {"DefaultRuleDescription", settings.filter},
            {"MaxDeliveryCount", std::to_string(settings.maxDeliveries)},
            {"ForwardTo", url(settings.forwardTo)},
            {"ForwardDeadLetteredMessagesTo", url(settings.forwardDeadLettersTo)},
            {"MaxMessageSizeInKilobytes",
             hasOwnSize ? std::to_string(settings.maxMessageKilobytes) : ""}};
}

void writeFirstRule(QXmlStreamWriter &xml, const QString &filter)
{
    xml.writeStartElement("Filter");
    xml.writeAttribute(atom::schemaNamespace, "type", "SqlFilter");
    xml.writeTextElement("SqlExpression", filter);
    xml.writeEndElement();
    xml.writeEmptyElement("Action");
    xml.writeAttribute(atom::schemaNamespace, "type", "EmptyRuleAction");
    xml.writeTextElement("Name", "$Default");
}

} // namespace

std::string writeAtomCreation(const EntitySettings &settings, const std::string &baseUrl)
{
    const auto texts = textsOf(settings, baseUrl);
    QByteArray bytes;
    QXmlStreamWriter xml(&bytes);
    xml.writeStartElement("entry");
    xml.writeDefaultNamespace(atom::feedNamespace);
    xml.writeStartElement("content");
    xml.writeAttribute("type", "application/xml");
    xml.writeStartElement(atom::descriptionNames[std::size_t(settings.kind)]);
    xml.writeDefaultNamespace(atom::descriptionNamespace);
    xml.writeNamespace(atom::schemaNamespace, "i");
    for (const std::string_view name : elementsOf(settings.kind)) {
        const QString text = QString::fromStdString(texts.at(name));
        if (text.isEmpty())
            continue;
        xml.writeStartElement(QString::fromUtf8(name));
        if (name == "DefaultRuleDescription")
            writeFirstRule(xml, text);
        else
            xml.writeCharacters(text);
        xml.writeEndElement();
    }
    xml.writeEndDocument();
    return bytes.toStdString();
}

Result<EntitySettings> readAtomCreation(const std::string &xml)
{
    WEIR_ASSIGN(const std::vector<EntityStatus> entries, readAtomFeed(xml));
    WEIR_ASSIGN(const std::vector<Rule> rules, readAtomRules(xml));
    const auto describes = [&xml](const char *name) { return xml.find(name) != std::string::npos; };
    if (entries.size() != 1 || std::ranges::none_of(atom::descriptionNames, describes))
        return fail(ErrorKind::BadInput,
                    "The request does not describe one queue, topic or subscription.");
    EntitySettings settings = entries.front().settings;
    settings.filter = rules.front().filter;
    return settings;
}

} // namespace weir::dialect
