#include "core/operations/feeds/export_changes.h"

#include "core/operations/archive/message_json.h"
#include "core/support/files/output_file.h"
#include "core/support/json/pointer.h"
#include "core/support/text.h"

namespace weir::feeds {
namespace {

/// One that the ledger has shortened is no longer JSON, and becomes text.
json::Node recordedValue(const std::string &text)
{
    return json::parse(text).value_or(json::Node::string(text));
}

std::string cellOfValue(const std::optional<std::string> &text)
{
    if (!text)
        return {};
    const json::Node value = recordedValue(*text);
    return value.isContainer() ? *text : value.text;
}

void writeEntryRows(files::OutputFile &file, const ledger::Entry &entry, const std::string &process)
{
    const auto write = [&](const std::string &field, const std::string &before,
                           const std::string &after) {
        file.writeRow({isoText(entry.time), process, entry.arrival, entry.key,
                       ledger::nameOf(entry.change), field, before, after});
    };
    for (const json::Difference &field : entry.fields)
        write(fieldNameOf(field.pointer), cellOfValue(field.before), cellOfValue(field.after));
    if (!entry.fields.empty())
        return;
    std::string body = entry.body.value_or("");
    if (!isUtf8(body))
        body = "hex " + toHex(body);
    entry.change == ledger::Change::New ? write({}, {}, body) : write({}, body, {});
}

} // namespace

std::string fieldNameOf(const std::string &pointer)
{
    const std::optional<json::Pointer> steps = json::parsePointer(pointer);
    return steps && steps->size() == 1 ? steps->front() : pointer.substr(pointer.empty() ? 0 : 1);
}

json::Node toJson(const ledger::Entry &entry, const std::string &process)
{
    using json::Node;
    Node names = Node::array();
    for (const std::string &field : json::fieldsOf(entry.fields))
        names.add({}, Node::string(fieldNameOf(field)));
    Node values = Node::array();
    for (const json::Difference &field : entry.fields) {
        Node value = Node::object().add("pointer", field.pointer);
        if (field.before)
            value.add("before", recordedValue(*field.before));
        if (field.after)
            value.add("after", recordedValue(*field.after));
        values.add({}, std::move(value));
    }
    Node object = Node::object()
                      .add("key", entry.key)
                      .add("change", ledger::nameOf(entry.change))
                      .add("fields", std::move(names))
                      .add("values", std::move(values))
                      .add("process", process)
                      .add("feed", entry.arrival)
                      .add("time", isoText(entry.time));
    if (entry.body)
        archive::addBytes(object, "body", *entry.body);
    return object;
}

Result<std::int64_t> exportChanges(ledger::Reader &reader, ledger::Query query,
                                   const std::string &path, const std::stop_token &stop)
{
    WEIR_ASSIGN(const auto file, files::OutputFile::create(path));
    const bool isTable = file->isTable();
    if (isTable)
        file->writeRow({"time", "process", "feed", "key", "change", "field", "before", "after"});
    const std::string process = query.process;
    std::int64_t count = 0;
    const auto write = [&](const ledger::Entry &entry) {
        ++count;
        if (isTable)
            writeEntryRows(*file, entry, process);
        else
            file->write(archive::jsonLine(toJson(entry, process)) + '\n');
        return Result<>();
    };
    query.after.clear();
    query.limit = 5000;
    WEIR_TRY(ledger::forEachEntry(reader, std::move(query), write, stop));
    WEIR_TRY(file->finish());
    return count;
}

} // namespace weir::feeds
