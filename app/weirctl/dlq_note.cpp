#include "app/weirctl/dlq.h"
#include "app/weirctl/terminal.h"
#include "core/support/text.h"

namespace weir::app {
namespace {

using deadletters::CauseNote;

struct NotedCause
{
    CauseNote note; ///< Without text if it has none.
    std::string description;
    std::int64_t count = 0;
};

std::string reasonShown(const CauseNote &note)
{
    return note.reason.empty() ? "(no reason)" : note.reason;
}

/// A note outlives its dead letters, so those are among them unless letters are what selects.
std::vector<NotedCause> causesMeant(const CauseNoteArguments &arguments,
                                    const deadletters::Listing &listing, deadletters::TeamView team)
{
    const dialect::Address queue = queueOf(arguments);
    std::vector<NotedCause> causes;
    for (const deadletters::Group &group : listing.groups) {
        const CauseNote blank = CauseNote::on(queue, group.cause);
        const auto known = team.notes.extract(blank.key());
        causes.push_back(
            {known ? known.mapped() : blank, group.cause.pattern, std::ssize(group.sequences)});
    }
    const bool takesAllLetters =
        arguments.where.empty() && arguments.contains.empty() && arguments.sequences.empty();
    for (const auto &[key, note] : team.notes) {
        if (takesAllLetters && equalIgnoringCase(note.queue, queue.text()))
            causes.push_back({note});
    }
    std::erase_if(causes, [&](const NotedCause &cause) {
        return (arguments.text.empty() ? cause.note.text.empty() : cause.count == 0)
               || (!arguments.reason.empty()
                   && !equalIgnoringCase(reasonShown(cause.note), arguments.reason))
               || caseFolded(cause.description).find(caseFolded(arguments.description))
                      == std::string::npos;
    });
    return causes;
}

std::string causeLines(const NotedCause &cause)
{
    return fmt::format("{:>9}  {}\n{:11}{}", grouped(cause.count), reasonShown(cause.note), "",
                       cause.count > 0 ? cause.description : "(no dead letter has this cause now)");
}

Result<> changeNotes(const Invocation &invocation, const CauseNoteArguments &arguments,
                     std::vector<NotedCause> &causes)
{
    if (causes.empty())
        return fail(ErrorKind::Refused, "No dead letter of {} has such a cause.",
                    queueOf(arguments).entity);
    if (causes.size() > 1 && !arguments.all) {
        for (const NotedCause &cause : causes)
            printNote(causeLines(cause));
        return fail(ErrorKind::BadInput,
                    "{} match. Name one with --reason and --description, or add --all.",
                    counted(std::ssize(causes), "cause"));
    }
    std::vector<CauseNote> notes;
    notes.reserve(causes.size());
    for (const NotedCause &cause : causes)
        notes.emplace_back(cause.note).text = arguments.text;
    WEIR_ASSIGN(const std::string caveat, saveCauseNotes(*invocation.workspace, notes));
    if (!caveat.empty())
        printWarnings({caveat});
    for (std::size_t i = 0; i < notes.size(); ++i)
        causes[i].note = notes[i];
    return {};
}

} // namespace

deadletters::TeamView readCauseNotes(const Invocation &invocation)
{
    using deadletters::TeamView;
    TeamView team =
        TeamView::read(*invocation.workspace, TeamView::Scope::NotesOnly, invocation.stop);
    if (team.hasFault())
        printWarnings({"Notes from other desks may be missing. " + team.problem->message});
    return team;
}

json::Node noteJson(const CauseNote *note)
{
    if (!note || note->text.empty())
        return {};
    return json::Node::object()
        .add("text", note->text)
        .add("who", note->who)
        .add("time", isoText(fromUnixMs(note->atMs)))
        .add("shared", json::Node::boolean(!note->isHereOnly));
}

Result<> noteCauseCommand(const Invocation &invocation, const CauseNoteArguments &arguments)
{
    const bool changes = arguments.clears || !arguments.text.empty();
    if (changes)
        WEIR_TRY(invocation.workspace->checkWritable());
    WEIR_ASSIGN(const deadletters::Listing listing, scanAndList(invocation, arguments));
    std::vector<NotedCause> causes = causesMeant(arguments, listing, readCauseNotes(invocation));
    if (causes.empty() && arguments.text.empty())
        printNote(fmt::format("No such cause in {} has a note.", queueOf(arguments).entity));
    else if (changes)
        WEIR_TRY(changeNotes(invocation, arguments, causes));
    for (const NotedCause &cause : causes)
        printResult(invocation,
                    json::Node::object()
                        .add("reason", cause.note.reason)
                        .add("description",
                             cause.count > 0 ? json::Node::string(cause.description) : json::Node())
                        .add("count", cause.count)
                        .add("note", noteJson(&cause.note)),
                    fmt::format("{}\n{:11}{}\n", causeLines(cause), "",
                                arguments.clears ? "The note is cleared."
                                                 : "Note: " + oneLine(cause.note.summary(), 3000)));
    return {};
}

} // namespace weir::app
