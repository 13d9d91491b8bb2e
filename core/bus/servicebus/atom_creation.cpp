#include "core/bus/servicebus/atom_creation.h"

#include "core/bus/servicebus/atom_names.h"

#include "core/bus/servicebus/atom_xml.h"
#include <QXmlStreamReader>
#include <QXmlStreamWriter>
#include <algorithm>
#include <map>
#include <utility>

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

// An update replaces the whole description, so what Weir does not know must go back as it came.
// Azure leaves forwarding out where there is none, so those two elements are put in their places.
Result<std::string> withElements(const std::string &entry,
                                 const std::map<std::string, std::string> &changes,
                                 std::string_view afterDeadLetterForwarding)
{
    QXmlStreamReader reader(QByteArray::fromStdString(entry));
    reader.setNamespaceProcessing(false); // Otherwise the writer invents prefixes.
    auto pending = changes;
    std::string changed = atom::document([&](QXmlStreamWriter &xml) {
        const auto put = [&](const std::string &name) {
            if (const auto change = pending.extract(name); change && !change.mapped().empty())
                atom::element(xml, name.c_str(), change.mapped());
        };
        for (bool followsStatus = false;
             reader.readNext() != QXmlStreamReader::EndDocument && !reader.hasError();) {
            const std::string name = reader.qualifiedName().toString().toStdString();
            if (!reader.isStartElement()) {
                xml.writeCurrentToken(reader);
                continue;
            }
            if (std::exchange(followsStatus, name == "Status"))
                put("ForwardTo");
            if (name == afterDeadLetterForwarding)
                put("ForwardDeadLetteredMessagesTo");
            if (name == "CountDetails" || changes.contains(name)) { // The first has prefixes.
                reader.skipCurrentElement();
                put(name);
                continue;
            }
            xml.writeStartElement(reader.qualifiedName().toString());
            for (const QXmlStreamAttribute &attribute : reader.attributes())
                xml.writeAttribute(attribute.qualifiedName().toString(),
                                   attribute.value().toString());
        }
    });
    if (reader.hasError())
        return fail(ErrorKind::Refused, "The bus's description of the entity is not valid XML.");
    if (!pending.empty())
        return fail(ErrorKind::Refused, "The bus's description of the entity has no {}.",
                    pending.begin()->first);
    return changed;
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

Result<std::string> withAvailability(const std::string &entry, Availability availability)
{
    return withElements(entry, {{"Status", nameOf(availability)}}, {});
}

Result<std::string> withSettings(const std::string &entry, const EntitySettings &from,
                                 const EntitySettings &to, const std::string &baseUrl)
{
    const auto before = textsOf(from, baseUrl);
    std::map<std::string, std::string> changes;
    // An element that is left out gets its default, as in a creation.
    for (const auto &[name, text] : textsOf(to, baseUrl)) {
        if (text != before.at(name))
            changes.emplace(name, text);
    }
    return withElements(entry, changes,
                        to.kind == EntityKind::Subscription ? "AutoDeleteOnIdle"
                                                            : "EntityAvailabilityStatus");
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
