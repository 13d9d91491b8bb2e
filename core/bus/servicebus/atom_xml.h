#pragma once

#include "core/bus/servicebus/atom.h"
#include "core/bus/servicebus/atom_names.h"
#include "core/support/error_text.h"

#include <QXmlStreamReader>
#include <QXmlStreamWriter>

#include <functional>

// What the readers and writers of Atom documents share.
namespace weir::servicebus::atom {

template<typename T>
void element(QXmlStreamWriter &xml, const char *name, const T &value)
{
    xml.writeTextElement(name, QString::fromStdString(fmt::format("{}", value)));
}

inline std::string duration(std::chrono::seconds seconds)
{
    return fmt::format("PT{}S", seconds.count());
}

/// Closes whatever `writeRoot` leaves open.
inline std::string document(const std::function<void(QXmlStreamWriter &)> &writeRoot)
{
    QByteArray bytes;
    QXmlStreamWriter xml(&bytes);
    writeRoot(xml);
    xml.writeEndDocument();
    return bytes.toStdString();
}

/// Opens an entry down to its description. A request has neither id nor title.
inline void startEntry(QXmlStreamWriter &xml, const std::string &id, const std::string &title,
                       const char *description)
{
    xml.writeStartElement("entry");
    xml.writeDefaultNamespace(feedNamespace);
    if (!id.empty())
        element(xml, "id", id);
    if (!title.empty())
        element(xml, "title", title);
    xml.writeStartElement("content");
    xml.writeAttribute("type", "application/xml");
    xml.writeStartElement(description);
    xml.writeDefaultNamespace(descriptionNamespace);
    xml.writeNamespace(schemaNamespace, "i");
}

inline void endEntry(QXmlStreamWriter &xml)
{
    for (int open = 3; open > 0; --open)
        xml.writeEndElement();
}

void writeRuleFields(QXmlStreamWriter &xml, const Rule &rule);

/// Calls `read` at the start of each element inside an entry.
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
                    errorTextOf(reader));
    return entries;
}

} // namespace weir::servicebus::atom
