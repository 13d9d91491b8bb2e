#include "core/bus/servicebus/atom.h"

#include "core/bus/servicebus/atom_names.h"
#include "core/bus/servicebus/atom_xml.h"

#include <QRegularExpression>
#include <QStringList>
#include <QXmlStreamReader>

#include <algorithm>
#include <array>
#include <functional>

namespace weir::servicebus {
namespace {

using namespace atom;

constexpr std::array<std::pair<const char *, std::int64_t EntityCounts::*>, 4> countFields = {
    {{"ActiveMessageCount", &EntityCounts::active},
     {"DeadLetterMessageCount", &EntityCounts::deadLetters},
     {"ScheduledMessageCount", &EntityCounts::scheduled},
     {"TransferDeadLetterMessageCount", &EntityCounts::transferDeadLetters}}};

constexpr const char *never = "P10675199DT2H48M5.4775807S";

/// What the sandbox cannot vary, and the SDKs insist on being told.
void writeFixedSettings(QXmlStreamWriter &xml, EntityKind kind)
{
    element(xml, "AutoDeleteOnIdle", never);
    element(xml, "EnableBatchedOperations", true);
    element(xml, "EntityAvailabilityStatus", "Available");
    if (kind == EntityKind::Topic)
        element(xml, "SupportOrdering", true);

    if (kind == EntityKind::Subscription)
        return element(xml, "DeadLetteringOnFilterEvaluationExceptions", true);
    element(xml, "MaxSizeInMegabytes", 81'920);

    element(xml, "EnableExpress", false);
}

void writeDescription(QXmlStreamWriter &xml, const EntityStatus &entity, const std::string &baseUrl)
{
    const auto &[settings, counts, isDisabled] = entity;

    if (settings.kind != EntityKind::Topic) {
        element(xml, "LockDuration", duration(settings.lockDuration));
        element(xml, "RequiresSession", settings.requiresSession);
        element(xml, "MaxDeliveryCount", settings.maxDeliveries);
        element(xml, "DeadLetteringOnMessageExpiration", settings.deadLettersExpired);
    }
    if (settings.kind != EntityKind::Subscription) {
        const bool detects = settings.duplicateWindow.count() > 0;
        element(xml, "RequiresDuplicateDetection", detects);
        element(xml, "DuplicateDetectionHistoryTimeWindow",
                detects ? duration(settings.duplicateWindow) : "PT10M");
        element(xml, "SizeInBytes", counts.bytes);
        element(xml, "EnablePartitioning", settings.isPartitioned);
        element(xml, "MaxMessageSizeInKilobytes", settings.maxMessageKilobytes);
    }
    element(xml, "DefaultMessageTimeToLive",
            settings.timeToLive.count() > 0 ? duration(settings.timeToLive) : never);
    writeFixedSettings(xml, settings.kind);
    element(xml, "MessageCount", counts.active + counts.deadLetters + counts.scheduled);
    element(xml, "Status",
            isDisabled && settings.takesMessages() ? "Disabled" : nameOf(settings.availability));
    if (!settings.forwardDeadLettersTo.empty())
        element(xml, "ForwardDeadLetteredMessagesTo",
                baseUrl + '/' + settings.forwardDeadLettersTo);
    if (!settings.forwardTo.empty())
        element(xml, "ForwardTo", baseUrl + '/' + settings.forwardTo);
    // The SDKs insist on these; this is the API's way to say "not recorded".
    for (const char *time : {"CreatedAt", "UpdatedAt", "AccessedAt"})
        element(xml, time, "0001-01-01T00:00:00Z");

    xml.writeStartElement("CountDetails");
    xml.writeNamespace(countsNamespace, "d2p1");
    for (const auto &[name, field] : countFields)
        xml.writeTextElement(countsNamespace, name, QString::number(counts.*field));
    xml.writeTextElement(countsNamespace, "TransferMessageCount", "0");
    xml.writeEndElement();
}

void writeEntry(QXmlStreamWriter &xml, const EntityStatus &entity, const std::string &baseUrl)
{
    const std::string &path = entity.settings.path;
    const bool isSubscription = entity.settings.kind == EntityKind::Subscription;
    startEntry(xml, baseUrl + '/' + path, isSubscription ? path.substr(path.rfind('/') + 1) : path,
               descriptionNames[std::size_t(entity.settings.kind)]);
    writeDescription(xml, entity, baseUrl);
    endEntry(xml);
}

std::chrono::seconds durationOf(const QString &text)
{
    static const QRegularExpression form(
        R"(P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)[.\d]*S)?)?)");
    const QRegularExpressionMatch parts = form.match(text);
    const auto number = [&parts](int group) { return parts.captured(group).toLongLong(); };
    return std::chrono::seconds(number(1) * 86'400 + number(2) * 3600 + number(3) * 60 + number(4));
}

void readStatus(const QString &text, EntityStatus &entity)
{
    // Any other is a passing state, such as "Creating".
    const auto known = std::ranges::find(dialect::availabilityNames, text.toStdString());
    if (known != dialect::availabilityNames.end())
        entity.settings.availability = Availability(known - dialect::availabilityNames.begin());
    entity.isDisabled = !entity.settings.takesMessages();
}

std::chrono::seconds lifetimeOf(const QString &text)
{
    const std::chrono::seconds lifetime = durationOf(text);
    return lifetime > std::chrono::years(100) ? std::chrono::seconds() : lifetime;
}

void readField(QXmlStreamReader &xml, EntityStatus &entity)
{
    const QString name = xml.name().toString();
    if (name == "title")
        entity.settings.path = xml.readElementText().toStdString();
    else if (name == "ForwardTo")
        entity.settings.forwardTo = dialect::pathOf(xml.readElementText().toStdString());
    else if (name == "ForwardDeadLetteredMessagesTo")
        entity.settings.forwardDeadLettersTo = dialect::pathOf(xml.readElementText().toStdString());
    else if (name == "RequiresSession")
        entity.settings.requiresSession = xml.readElementText() == "true";
    else if (name == "LockDuration")
        entity.settings.lockDuration = durationOf(xml.readElementText());
    else if (name == "MaxMessageSizeInKilobytes")
        entity.settings.maxMessageKilobytes = xml.readElementText().toInt();
    else if (name == "MaxDeliveryCount")
        entity.settings.maxDeliveries = xml.readElementText().toInt();
    // Azure gives a window even where detection is off, and always after this switch.
    else if (name == "RequiresDuplicateDetection")
        entity.settings.duplicateWindow =
            std::chrono::minutes(xml.readElementText() == "true" ? 10 : 0);
    else if (name == "DuplicateDetectionHistoryTimeWindow"
             && entity.settings.duplicateWindow.count() > 0)
        entity.settings.duplicateWindow = durationOf(xml.readElementText());
    else if (name == "Status")
        readStatus(xml.readElementText(), entity);
    else if (name == "DefaultMessageTimeToLive")
        entity.settings.timeToLive = lifetimeOf(xml.readElementText());
    else if (name == "DeadLetteringOnMessageExpiration")
        entity.settings.deadLettersExpired = xml.readElementText() == "true";
    else if (name == "EnablePartitioning")
        entity.settings.isPartitioned = xml.readElementText() == "true";
    else if (name == "SizeInBytes")
        entity.counts.bytes = xml.readElementText().toLongLong();
    for (std::size_t kind = 0; kind < descriptionNames.size(); ++kind) {
        if (name == descriptionNames[kind])
            entity.settings.kind = EntityKind(kind);
    }
    for (const auto &[countName, field] : countFields) {
        if (name == countName)
            entity.counts.*field = xml.readElementText().toLongLong();
    }
}

std::string firstText(const std::string &xml, QStringView name)
{
    QXmlStreamReader reader(QByteArray::fromStdString(xml));
    while (!reader.atEnd()) {
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == name)
            return reader.readElementText().toStdString();
    }
    return {};
}

} // namespace

std::string writeAtomFeed(const std::vector<EntityStatus> &entities, const std::string &baseUrl,
                          const std::string &nextPage)
{
    return document([&](QXmlStreamWriter &xml) {
        xml.writeStartElement("feed");
        xml.writeDefaultNamespace(feedNamespace);
        element(xml, "title", "Entities");
        // Microsoft's SDK finds the next page only among several links.
        for (const auto &[relation, url] :
             {std::pair("self", baseUrl), std::pair("next", nextPage)}) {
            if (url.empty())
                continue;
            xml.writeEmptyElement("link");
            xml.writeAttribute("rel", relation);
            xml.writeAttribute("href", QString::fromStdString(url));
        }
        for (const EntityStatus &entity : entities)
            writeEntry(xml, entity, baseUrl);
    });
}

std::string writeAtomEntry(const EntityStatus &entity, const std::string &baseUrl)
{
    return document([&](QXmlStreamWriter &xml) { writeEntry(xml, entity, baseUrl); });
}

std::string writeAtomTier(const std::string &tier)
{
    return document([&](QXmlStreamWriter &xml) {
        startEntry(xml, "http://localhost/$namespaceinfo", "sandbox", "NamespaceInfo");
        for (const char *time : {"CreatedTime", "ModifiedTime"})
            element(xml, time, "0001-01-01T00:00:00Z");
        element(xml, "MessagingSKU", tier);
        element(xml, "MessagingUnits", 1);
        element(xml, "Name", "sandbox");
        element(xml, "NamespaceType", "Messaging");
    });
}

std::string readAtomTier(const std::string &xml)
{
    return firstText(xml, u"MessagingSKU");
}

bool hasNextPage(const std::string &xml)
{
    QXmlStreamReader reader(QByteArray::fromStdString(xml));
    while (!reader.atEnd()) {
        if (reader.readNext() == QXmlStreamReader::StartElement
            && reader.attributes().value("rel") == u"next")
            return true;
    }
    return false;
}

std::string writeAtomError(int status, const std::string &detail)
{
    return document([&](QXmlStreamWriter &xml) {
        xml.writeStartElement("Error");
        element(xml, "Code", status);
        element(xml, "Detail", detail);
    });
}

Result<std::vector<EntityStatus>> readAtomFeed(const std::string &xml)
{
    return readEntries(xml, readField);
}

std::string readAtomError(const std::string &xml)
{
    return firstText(xml, u"Detail");
}

} // namespace weir::servicebus
