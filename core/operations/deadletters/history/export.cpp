#include "core/operations/deadletters/history/export.h"

#include "core/bus/dialect/places.h"
#include "core/message/bodies/content.h"
#include "core/operations/archive/message_file.h"
#include "core/operations/archive/message_json.h"
#include "core/operations/deadletters/letter.h"
#include "core/support/text.h"

namespace weir::deadletters {
namespace {

using json::Node;

Node textOrNull(const std::string &text)
{
    return text.empty() ? Node() : Node::string(text);
}

Node toJson(const Item &item)
{
    return Node::object()
        .add("sequence", dialect::isStandIn(item.position.sequence)
                             ? Node()
                             : Node::integer(item.position.sequence))
        .add("message_id", textOrNull(item.messageId))
        .add("name", textOrNull(item.name))
        .add("outcome", nameOf(item.state))
        .add("time", isoText(item.changed))
        .add("destination", textOrNull(item.destination))
        .add("new_message_id", textOrNull(item.newId))
        .add("note", textOrNull(item.note));
}

} // namespace

Result<LetterExport> LetterExport::create(const std::string &path)
{
    LetterExport result;
    WEIR_ASSIGN(result.m_file, files::OutputFile::create(path));
    if (result.m_file->isTable())
        result.m_file->writeRow(
            {"sequence", "enqueued", "message_id", "reason", "description", "properties", "body"});
    return result;
}

void LetterExport::add(const Message &letter)
{
    ++m_count;
    if (!m_file->isTable())
        return m_file->write(archive::exportLine(letter));
    constexpr std::size_t longestCell = 32'000; // A spreadsheet's cell holds no more.
    const dialect::Position position = positionOf(letter);
    const std::string body = bodies::Content::of(letter).bytes;
    m_file->writeRow(
        {dialect::sequenceText(position.sequence), isoText(fromUnixMs(position.enqueuedMs)),
         letter.field(Message::Field::MessageId).toText(), reasonOf(letter), descriptionOf(letter),
         shortened(archive::jsonLine(archive::toJson(letter)["properties"]), longestCell),
         shortened(isUtf8(body) ? body : "hex " + toHex(body.substr(0, longestCell)),
                   longestCell)});
}

Result<std::int64_t> LetterExport::finish()
{
    WEIR_TRY(m_file->finish());
    return m_count;
}

Node toJson(const JobRecord &job)
{
    const Request &request = job.request;
    const bool hasBegun = job.id != 0 || job.elsewhere;
    const bool hidesEdit = job.elsewhere && job.elsewhere->isEdited;
    return Node::object()
        .add("job", job.id == 0 ? Node() : Node::string(std::to_string(job.id)))
        .add("action", request.name())
        .add("entity", request.source.entity)
        .add("source", request.action == Action::Import ? textOrNull(request.file)
                                                        : Node::string(request.source.text()))
        .add("to", textOrNull(request.to))
        .add("edit", textOrNull(hidesEdit ? "not shared" : request.edit.summary()))
        .add("change", textOrNull(request.change))
        .add("restores",
             request.restoredJob == 0 ? Node() : Node::string(std::to_string(request.restoredJob)))
        .add("who", textOrNull(job.who))
        .add("where", textOrNull(job.where))
        .add("shared", Node::boolean(job.elsewhere.has_value()))
        .add("job_there", job.elsewhere ? Node::string(std::to_string(job.elsewhere->job)) : Node())
        .add("operator_note", textOrNull(request.operatorNote))
        .add("began", !hasBegun ? Node() : Node::string(isoText(job.began)))
        .add("ended", job.ended ? Node::string(isoText(*job.ended)) : Node())
        .add("state", !hasBegun ? Node() : Node::string(nameOf(job.state)))
        .add("note", textOrNull(job.note))
        .add("transactions", Node::boolean(job.usedTransactions))
        .add("selected", job.counts.selected)
        .add("done", job.counts.done)
        .add("skipped", job.counts.skipped)
        .add("failed", job.counts.failed)
        .add("remaining", job.counts.remaining())
        .add("possible_repeats", job.possibleRepeats);
}

// In pieces, since a job may have a million messages.
Result<> writeJobLine(const Journal &journal, const JobRecord &job, const TextSink &write)
{
    const std::string head = archive::jsonLine(toJson(job));
    write(head.substr(0, head.size() - 1) + R"(,"messages":[)");
    const char *separator = "";
    WEIR_TRY(journal.items(job.id, [&](const Item &item) {
        write(std::exchange(separator, ",") + archive::jsonLine(toJson(item)));
        return true;
    }));
    write("]}\n");
    return {};
}

Result<> exportHistory(const Journal &journal, const std::vector<JobRecord> &jobs,
                       const std::string &path)
{
    WEIR_ASSIGN(const auto file, files::OutputFile::create(path));
    if (!file->isTable()) {
        for (const JobRecord &job : jobs)
            WEIR_TRY(writeJobLine(journal, job, [&](std::string_view text) { file->write(text); }));
        return file->finish();
    }
    file->writeRow({"job", "action", "entity", "who", "edit", "time", "sequence", "message_id",
                    "name", "outcome", "destination", "new_message_id", "note", "operator_note"});
    for (const JobRecord &job : jobs) {
        if (job.request.action == Action::Change)
            file->writeRow({std::to_string(job.id), job.request.name(), job.request.source.entity,
                            job.who, job.request.change, isoText(job.began), "", "", "", "done", "",
                            "", job.note, job.request.operatorNote});
        WEIR_TRY(journal.items(job.id, [&](const Item &item) {
            file->writeRow({std::to_string(job.id), job.request.name(), job.request.source.entity,
                            job.who, job.request.edit.summary(), isoText(item.changed),
                            dialect::sequenceText(item.position.sequence), item.messageId,
                            item.name, nameOf(item.state), item.destination, item.newId, item.note,
                            job.request.operatorNote});
            return true;
        }));
    }
    return file->finish();
}

} // namespace weir::deadletters
