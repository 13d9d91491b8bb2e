#include "core/bus/servicebus/atom_creation.h"

#include "core/bus/servicebus/atom_names.h"

#include "core/bus/servicebus/atom_xml.h"
#include <QXmlStreamReader>
#include <QXmlStreamWriter>
#include <algorithm>
#include <map>

namespace weir::servicebus {
namespace {

// Each kind has its own order, and Azure silently ignores an element that is out of place.
std::vector<std::string_view> elementsOf(EntityKind kind)
{
    if (kind == EntityKind::Topic)
        return {"DefaultMessageTimeToLive", "RequiresDuplicateDetection",
                "DuplicateDetectionHistoryTimeWindow", "EnablePartitioning",
                "MaxMessageSizeInKilobytes"};
    if (kind == EntityKind::Subscription)
        return {"LockDuration",
                "RequiresSession",
                "DefaultMessageTimeToLive",
                "DeadLetteringOnMessageExpiration",
                "DefaultRuleDescription",
                "MaxDeliveryCount",
                "ForwardTo",
                "ForwardDeadLetteredMessagesTo"};
    return {"LockDuration",
            "RequiresDuplicateDetection",
            "RequiresSession",
            "DefaultMessageTimeToLive",
            "DeadLetteringOnMessageExpiration",
            "DuplicateDetectionHistoryTimeWindow",
            "MaxDeliveryCount",
            "ForwardTo",
            "EnablePartitioning",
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
    return {{"LockDuration", atom::duration(settings.lockDuration)},
            {"RequiresDuplicateDetection", detects ? "true" : "false"},
            {"RequiresSession", settings.requiresSession ? "true" : "false"},
            {"DuplicateDetectionHistoryTimeWindow",
             detects ? atom::duration(settings.duplicateWindow) : ""},
            {"DefaultMessageTimeToLive",
             settings.timeToLive.count() > 0 ? atom::duration(settings.timeToLive) : ""},
            {"DeadLetteringOnMessageExpiration", settings.deadLettersExpired ? "true" : ""},
            {"EnablePartitioning", settings.isPartitioned ? "true" : ""},
            {"DefaultRuleDescription", settings.filter},
            {"MaxDeliveryCount", std::to_string(settings.maxDeliveries)},
            {"ForwardTo", url(settings.forwardTo)},
            {"ForwardDeadLetteredMessagesTo", url(settings.forwardDeadLettersTo)},
            {"MaxMessageSizeInKilobytes",
             hasOwnSize ? std::to_string(settings.maxMessageKilobytes) : ""}};
}

} // namespace

std::string writeAtomCreation(const EntitySettings &settings, const std::string &baseUrl)
{
    const auto texts = textsOf(settings, baseUrl);
    return atom::document([&](QXmlStreamWriter &xml) {
        atom::startEntry(xml, {}, {}, atom::descriptionNames[std::size_t(settings.kind)]);
        for (const std::string_view name : elementsOf(settings.kind)) {
            const std::string &text = texts.at(name);
            if (text.empty())
                continue;
            xml.writeStartElement(QString::fromUtf8(name));
            if (name == "DefaultRuleDescription")
                atom::writeRuleFields(xml, {"$Default", text});
            else
                xml.writeCharacters(QString::fromStdString(text));
            xml.writeEndElement();
        }
    });
}

// An update replaces the whole description, so what Weir does not know must go back as it came.
Result<std::string> withAvailability(const std::string &entry, Availability availability)
{
    QXmlStreamReader reader(QByteArray::fromStdString(entry));
    reader.setNamespaceProcessing(false); // Otherwise the writer invents prefixes.
    bool hasStatus = false;
    std::string changed = atom::document([&](QXmlStreamWriter &xml) {
        while (reader.readNext() != QXmlStreamReader::EndDocument && !reader.hasError()) {
            if (!reader.isStartElement()) {
                xml.writeCurrentToken(reader);
            } else if (reader.qualifiedName() == u"CountDetails") { // No setting, and has prefixes.
                reader.skipCurrentElement();
            } else if (reader.qualifiedName() == u"Status") {
                hasStatus = true;
                reader.skipCurrentElement();
                atom::element(xml, "Status", nameOf(availability));
            } else {
                xml.writeStartElement(reader.qualifiedName().toString());
                for (const QXmlStreamAttribute &attribute : reader.attributes())
                    xml.writeAttribute(attribute.qualifiedName().toString(),
                                       attribute.value().toString());
            }
        }
    });
    if (reader.hasError() || !hasStatus)
        return fail(ErrorKind::Refused, "The bus's description of the entity has no status.");
    return changed;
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

} // namespace weir::servicebus
