#include "core/dialect/atom.h"

#include <QXmlStreamReader>

#include "core/dialect/atom_names.h"
#include <QRegularExpression>
#include <QStringList>
#include <array>
#include <functional>

namespace weir::dialect {
namespace {

using namespace atom;

constexpr std::array<std::pair<const char *, std::int64_t EntityCounts::*>, 4> countFields = {
    {{"ActiveMessageCount", &EntityCounts::active},
     {"DeadLetterMessageCount", &EntityCounts::deadLetters},
     {"ScheduledMessageCount", &EntityCounts::scheduled},
     {"TransferDeadLetterMessageCount", &EntityCounts::transferDeadLetters}}};

template<typename T>
void element(QXmlStreamWriter &xml, const char *name, const T &value)
{
    xml.writeTextElement(name, QString::fromStdString(fmt::format("{}", value)));
}

std::string duration(std::chrono::seconds seconds)
{
    return fmt::format("PT{}S", seconds.count());
}

/// What the sandbox cannot vary, and the SDKs insist on being told.
void writeFixedSettings(QXmlStreamWriter &xml, EntityKind kind)
{
    for (const char *span : {"DefaultMessageTimeToLive", "AutoDeleteOnIdle"})
        element(xml, span, "P10675199DT2H48M5.4775807S"); // Never.
    element(xml, "EnableBatchedOperations", true);
    element(xml, "EntityAvailabilityStatus", "Available");
    if (kind == EntityKind::Topic)
        element(xml, "SupportOrdering", true);
    else
        element(xml, "DeadLetteringOnMessageExpiration", false);
    if (kind == EntityKind::Subscription)
        return element(xml, "DeadLetteringOnFilterEvaluationExceptions", true);
    element(xml, "MaxSizeInMegabytes", 81'920);
    element(xml, "EnablePartitioning", false);
    element(xml, "EnableExpress", false);
}

void writeDescription(QXmlStreamWriter &xml, const EntityStatus &entity, const std::string &baseUrl)
{
    const auto &[settings, counts, isDisabled] = entity;
    xml.writeStartElement(descriptionNames[std::size_t(settings.kind)]);
    xml.writeDefaultNamespace(descriptionNamespace);
    if (settings.kind != EntityKind::Topic) {
        element(xml, "LockDuration", duration(settings.lockDuration));
        element(xml, "RequiresSession", settings.requiresSession);
        element(xml, "MaxDeliveryCount", settings.maxDeliveries);
    }
    if (settings.kind != EntityKind::Subscription) {
        const bool detects = settings.duplicateWindow.count() > 0;
        element(xml, "RequiresDuplicateDetection", detects);
        element(xml, "DuplicateDetectionHistoryTimeWindow",
                detects ? duration(settings.duplicateWindow) : "PT10M");
        element(xml, "SizeInBytes", counts.bytes);
        element(xml, "MaxMessageSizeInKilobytes", settings.maxMessageKilobytes);
    }
    writeFixedSettings(xml, settings.kind);
    element(xml, "MessageCount", counts.active + counts.deadLetters + counts.scheduled);
    element(xml, "Status", isDisabled ? "Disabled" : "Active");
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
    xml.writeEndElement();
}

void writeEntry(QXmlStreamWriter &xml, const EntityStatus &entity, const std::string &baseUrl)
{
    const std::string &path = entity.settings.path;
    const bool isSubscription = entity.settings.kind == EntityKind::Subscription;
    xml.writeStartElement("entry");
    xml.writeDefaultNamespace(feedNamespace);
    element(xml, "id", baseUrl + '/' + path);
    element(xml, "title", isSubscription ? path.substr(path.rfind('/') + 1) : path);
    xml.writeStartElement("content");
    xml.writeAttribute("type", "application/xml");
    writeDescription(xml, entity, baseUrl);
    xml.writeEndElement();
    xml.writeEndElement();
}

std::string document(const std::function<void(QXmlStreamWriter &)> &writeRoot)
{
    QByteArray bytes;
    QXmlStreamWriter xml(&bytes);
    writeRoot(xml);
    xml.writeEndDocument();
    return bytes.toStdString();
}

std::chrono::seconds durationOf(const QString &text)
{
    static const QRegularExpression form(
        R"(P(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)[.\d]*S)?)?)");
    const QRegularExpressionMatch parts = form.match(text);
    const auto number = [&parts](int group) { return parts.captured(group).toLongLong(); };
    return std::chrono::seconds(number(1) * 86'400 + number(2) * 3600 + number(3) * 60 + number(4));
}

void readField(QXmlStreamReader &xml, EntityStatus &entity)
{
    const QString name = xml.name().toString();
    if (name == "title")
        entity.settings.path = xml.readElementText().toStdString();
    else if (name == "ForwardTo")
        entity.settings.forwardTo = pathOf(xml.readElementText().toStdString());
    else if (name == "ForwardDeadLetteredMessagesTo")
        entity.settings.forwardDeadLettersTo = pathOf(xml.readElementText().toStdString());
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
        entity.isDisabled = QStringList{"Disabled", "SendDisabled"}.contains(xml.readElementText());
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

QString literalOf(QXmlStreamReader &xml)
{
    const QString type = xml.attributes().value(schemaNamespace, "type").toString();
    QString text = xml.readElementText();
    if (!type.isEmpty() && !type.endsWith("string"))
        return text;
    return '\'' + text.replace("'", "''") + '\'';
}

// A correlation filter's fields have the names of system properties, and all must be equal.
std::string readFilter(QXmlStreamReader &xml)
{
    const bool isFalse = xml.attributes().value(schemaNamespace, "type") == u"FalseFilter";
    static const QStringList fields = {"CorrelationId",    "MessageId",  "To",
                                       "ReplyTo",          "Label",      "SessionId",
                                       "ReplyToSessionId", "ContentType"};
    QStringList tests;
    QString property;
    while (!xml.atEnd()
           && (xml.readNext() != QXmlStreamReader::EndElement || xml.name() != u"Filter")) {
        const QString name = xml.isStartElement() ? xml.name().toString() : QString();
        if (name == "SqlExpression")
            tests << xml.readElementText();
        else if (name == "Key")
            property = xml.readElementText().replace("]", "]]");
        else if (name == "Value" && !property.isEmpty())
            tests << QString("[%1] = %2").arg(std::exchange(property, {}), literalOf(xml));
        else if (name == "Parameters")
            xml.skipCurrentElement();
        else if (const QString value = fields.contains(name) ? literalOf(xml) : "''"; value != "''")
            tests << QString("sys.%1 = %2").arg(name, value);
    }
    return tests.empty() ? (isFalse ? "1=0" : "1=1") : tests.join(" AND ").toStdString();
}

void readRuleField(QXmlStreamReader &xml, Rule &rule)
{
    if (xml.name() == u"title")
        rule.name = xml.readElementText().toStdString();
    else if (xml.name() == u"Filter")
        rule.filter = readFilter(xml);
}

template<typename T>
Result<std::vector<T>> readEntries(const std::string &xml, void (*read)(QXmlStreamReader &, T &))
{
    QXmlStreamReader reader(QByteArray::fromStdString(xml));
    std::vector<T> entries;
    while (!reader.atEnd()) {
        if (reader.readNext() != QXmlStreamReader::StartElement)
            continue;
        if (reader.name() == u"entry")
            entries.emplace_back();
        else if (!entries.empty())
            read(reader, entries.back());
    }
    if (reader.hasError())
        return fail(ErrorKind::Transient, "The bus's list is not valid XML: {}",
                    reader.errorString().toStdString());
    return entries;
}

} // namespace

std::string writeAtomFeed(const std::vector<EntityStatus> &entities, const std::string &baseUrl)
{
    return document([&](QXmlStreamWriter &xml) {
        xml.writeStartElement("feed");
        xml.writeDefaultNamespace(feedNamespace);
        element(xml, "title", "Entities");
        for (const EntityStatus &entity : entities)
            writeEntry(xml, entity, baseUrl);
    });
}

std::string writeAtomEntry(const EntityStatus &entity, const std::string &baseUrl)
{
    return document([&](QXmlStreamWriter &xml) { writeEntry(xml, entity, baseUrl); });
}

std::string writeAtomRules(const std::vector<Rule> &rules)
{
    return document([&](QXmlStreamWriter &xml) {
        xml.writeStartElement("feed");
        xml.writeDefaultNamespace(feedNamespace);
        for (const Rule &rule : rules) {
            xml.writeStartElement("entry");
            element(xml, "title", rule.name);
            xml.writeStartElement("content");
            xml.writeStartElement("RuleDescription");
            xml.writeDefaultNamespace(descriptionNamespace);
            xml.writeNamespace(schemaNamespace, "i");
            xml.writeStartElement("Filter");
            xml.writeAttribute(schemaNamespace, "type", "SqlFilter");
            element(xml, "SqlExpression", rule.filter);
            xml.writeEndElement();
            element(xml, "Name", rule.name);
            for (int open = 3; open > 0; --open)
                xml.writeEndElement();
        }
    });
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

Result<std::vector<Rule>> readAtomRules(const std::string &xml)
{
    return readEntries(xml, readRuleField);
}

std::string readAtomError(const std::string &xml)
{
    QXmlStreamReader reader(QByteArray::fromStdString(xml));
    while (!reader.atEnd()) {
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"Detail")
            return reader.readElementText().toStdString();
    }
    return {};
}

} // namespace weir::dialect
