#include "app/weirctl/dlq.h"
#include "app/weirctl/terminal.h"
#include "core/operations/deadletters/history/export.h"
#include "core/operations/deadletters/plan/active_selection.h"
#include "core/operations/deadletters/plan/preview_text.h"
#include "core/operations/deadletters/run/runner.h"
#include "core/operations/entities/recorded.h"
#include "core/support/text.h"
#include "core/support/threads/worker.h"

#include <QStringList>

#include <cmath>

namespace weir::app {
namespace {

using namespace deadletters;

Pace paceOf(const JobArguments &arguments)
{
    return {arguments.rate.value_or(0), arguments.trial.value_or(0),
            Milliseconds(std::int64_t(1000 * arguments.trialWait.value_or(60)))};
}

Result<Edit> editOf(const JobArguments &arguments)
{
    WEIR_ASSIGN(Edit edit, Edit::parse(arguments.set));
    for (const std::string &name : arguments.unset)
        WEIR_TRY(edit.properties.emplace_back(PropertyChange{name}).check());
    if (!arguments.bodyFile.empty()) {
        WEIR_ASSIGN(edit.body, readBody(arguments.bodyFile));
    }
    for (const std::string &patch : arguments.patches) {
        WEIR_ASSIGN(edit.bodyChanges.emplace_back(), BodyChange::parsePatch(patch));
    }
    for (const auto &[old, replacement] : arguments.replacements)
        WEIR_TRY(
            edit.bodyChanges.emplace_back(BodyChange{BodyChange::Kind::Replace, old, replacement})
                .check());
    return edit;
}

Result<Request> requestOf(Action action, const JobArguments &arguments)
{
    WEIR_ASSIGN(Edit edit, editOf(arguments));
    return Request{.action = action,
                   .source = queueOf(arguments),
                   .to = arguments.to,
                   .edit = std::move(edit),
                   .pace = paceOf(arguments),
                   .includesSuperseded = arguments.includeSuperseded,
                   .acceptsExtraRecipients = arguments.acceptExtraRecipients,
                   .acceptsUnchecked = arguments.acceptUnchecked};
}

/// The preview is the result of a dry run, and otherwise a remark beside the result.
void printPreview(const Invocation &invocation, const Preview &preview, bool isResult)
{
    std::string text = headlineOf(preview, invocation.workspace->busName());
    for (const Fact &fact : factsOf(preview)) {
        const char mark = fact.weight == Fact::Weight::Plain ? ' ' : '!';
        text += fmt::format("\n{} {}:", mark, fact.label);
        const QStringList lines = QString::fromStdString(fact.text).split('\n');
        for (const QString &line : lines)
            text += (lines.size() > 1 ? "\n      " : " ") + oneLine(line.toStdString(), 2000);
    }
    if (isResult && !invocation.json)
        printLine(text);
    else
        printNote(text);
    if (preview.unchecked > 0)
        printWarnings(
            {counted(preview.unchecked, "message") + " could not be checked for newer content."});
}

json::Node toJson(const Preview &preview)
{
    json::Node facts = json::Node::array();
    for (const Fact &fact : factsOf(preview))
        facts.add({}, json::Node::object().add("label", fact.label).add("text", fact.text));
    return deadletters::toJson(JobRecord{.request = preview.request,
                                         .usedTransactions = preview.hasTransactions,
                                         .counts = preview.counts})
        .add("preview", std::move(facts));
}

/// Scripts get their counts on exit 1 too, even if it never came to a preview.
template<typename T>
Result<T> countedOnFailure(Result<T> result, const Invocation &invocation, const Request &request)
{
    if (!result && result.error().kind != ErrorKind::BadInput && invocation.json)
        printJson(deadletters::toJson(JobRecord{.request = request}));
    return result;
}

void printOutcome(const Invocation &invocation, const JobStatus &status)
{
    const JobRecord &job = status.job;
    if (invocation.json)
        printJson(toJson(job).add(
            "moving_seconds",
            json::Node::real(std::round(1000 * toSeconds(status.movingTime)) / 1000)));
    else if (job.id != 0)
        printLine(fmt::format("Job {} {}: {}.", job.id, nameOf(job.state), job.counts.summary()));
    if (job.state == JobRecord::State::Finished && !job.note.empty())
        printNote(oneLine(job.note, 1000));
    if (job.id != 0 && job.canResume())
        printNote(fmt::format("To go on: weirctl dlq resume {}", job.id));
    if (job.id != 0 && job.resumesWithTrial())
        printNote(fmt::format("Without a trial: weirctl dlq resume {} --trial 0", job.id));
}

Result<> runWithProgress(const Invocation &invocation,
                         const std::function<Result<>(JobControl &)> &job)
{
    JobControl control;
    Result<> outcome;
    {
        const Worker worker("job", [&](const std::stop_token &) { outcome = job(control); });
        ProgressBar bar("Job");
        auto lastPhase = JobStatus::Phase::Preparing;
        while (!worker.waitFor(Milliseconds(20))) {
            const auto [counts, phase] = control.status.update(
                [](const JobStatus &status) { return std::pair(status.job.counts, status.phase); });
            const std::string detail = nameOf(phase) + ": " + counts.summary();
            bar.show(counts.selected - counts.remaining(), counts.selected, [&] { return detail; });
            if (std::exchange(lastPhase, phase) != phase && !bar.isVisible()
                && (phase == JobStatus::Phase::Trial || phase == JobStatus::Phase::WaitingForLocks))
                printNote(detail);
        }
    }
    const JobStatus last = control.status.copy();
    printOutcome(invocation, last);
    if (!last.sharingProblem.empty())
        printWarnings({last.sharingProblem});
    return outcome;
}

/// Fails unless the job is to start. `asks` is false where naming the command is consent enough.
Result<> getConsent(const Invocation &invocation, Preview &preview, bool asks)
{
    Request &request = preview.request;
    if (asks)
        WEIR_TRY(checkCanAsk());
    if (preview.needsConsent() && asks)
        request.acceptsExtraRecipients =
            ask("Let the extra recipients have copies?", invocation.stop);
    if (preview.needsConsent())
        return fail(ErrorKind::Refused,
                    "Other subscriptions would get copies too. Add --apply-rules to change their "
                    "rules as shown, or --accept-extra-recipients.");
    if (preview.needsConsentToUnchecked() && asks)
        request.acceptsUnchecked = ask("Send those that could not be checked?", invocation.stop);
    if (preview.needsConsentToUnchecked())
        return fail(ErrorKind::Refused,
                    "A superseded letter would overwrite newer content. Wait until "
                    "an engine answers, or add --accept-unchecked.");
    if (asks && !ask(headlineOf(preview, invocation.workspace->busName()) + "?", invocation.stop))
        return fail(ErrorKind::Cancelled, "Nothing was changed.");
    preview.confirmation = confirmationFor(invocation, request.source.entity);
    return invocation.workspace->checkConfirmed(request.source.entity, preview.confirmation);
}

Result<> applyRules(const Invocation &invocation, const JobArguments &arguments,
                    const Preview &preview)
{
    if (!arguments.yes)
        WEIR_TRY(checkCanAsk());
    if (!arguments.yes && !ask("Change those rules?", invocation.stop))
        return fail(ErrorKind::Cancelled, "Nothing was changed.");
    const std::string &entity = preview.request.source.entity;
    WEIR_TRY(invocation.workspace->checkConfirmed(entity, confirmationFor(invocation, entity)));
    WEIR_TRY(entities::applyReplayRules(*invocation.workspace, preview.extraRecipients(),
                                        invocation.stop, invocation.remark));
    printNote(fmt::format("Changed the rules of {}.", joined(preview.extraRecipients(), ", ")));
    return {};
}

Result<> previewAndRun(const Invocation &invocation, JobArguments arguments, const Request &request,
                       const std::vector<std::int64_t> &sequences)
{
    ProgressBar bar("Previewing");
    const auto showProgress = [&](std::int64_t done) { bar.show(done, std::ssize(sequences)); };
    WEIR_ASSIGN(Preview plan, countedOnFailure(preview(*invocation.workspace, request, sequences,
                                                       showProgress, invocation.stop),
                                               invocation, request));
    bar.wipe();
    plan.request.operatorNote = invocation.remark.operatorNote;
    printPreview(invocation, plan, arguments.dryRun);
    if (std::exchange(arguments.applyRules, false) && plan.needsConsent() && !arguments.dryRun) {
        WEIR_TRY(countedOnFailure(applyRules(invocation, arguments, plan), invocation, request));
        return previewAndRun(invocation, arguments, request, sequences);
    }
    const bool asks = (request.removes() || (plan.mayRepeat && hasKeyboard())) && !arguments.yes
                      && !arguments.dryRun;
    const bool hasWork = plan.counts.remaining() > 0 && !arguments.dryRun;
    Result<> verdict;
    if (hasWork || (asks && !hasKeyboard()))
        verdict = getConsent(invocation, plan, asks);
    else if (plan.counts.failed > 0)
        verdict =
            fail(ErrorKind::Refused, "{} cannot be {}.", counted(plan.counts.failed, "message"),
                 request.sends() ? "sent" : "removed");
    else if (request.areSetAside && plan.counts.remaining() == 0 && plan.superseded == 0)
        verdict =
            fail(ErrorKind::Refused, "{} has no such message any more.", request.source.entity);
    if (verdict && hasWork)
        return runWithProgress(invocation, [&](JobControl &control) {
            return runJob(*invocation.workspace, std::move(plan), control, invocation.stop);
        });
    if (invocation.json && (verdict || verdict.error().kind != ErrorKind::BadInput))
        printJson(toJson(plan));
    return verdict;
}

} // namespace

Result<> takeOutCommand(const Invocation &invocation, const JobArguments &arguments, Action action)
{
    WEIR_ASSIGN(Request request, requestOf(action, arguments));
    if (!arguments.dryRun)
        WEIR_TRY(countedOnFailure(invocation.workspace->checkWritable(), invocation, request));
    if (!arguments.dryRun && !hasKeyboard()) // Before a scan that may take long.
        WEIR_TRY(
            invocation.workspace->checkConfirmed(request.source.entity, invocation.confirmation));
    mentionInterruptedJobs(invocation);
    WEIR_ASSIGN(Listing listing,
                countedOnFailure(scanAndList(invocation, arguments), invocation, request));
    listing.groups.clear(); // They hold each number a second time.
    for (const std::int64_t sequence : arguments.sequences) {
        if (!std::ranges::binary_search(listing.sequences, sequence))
            printWarnings(
                {fmt::format("No selected dead letter has the sequence number {}.", sequence)});
    }
    if (request.edit.body && listing.sequences.size() > 1)
        return fail(ErrorKind::BadInput, "--body is for one message, and {} are selected.",
                    grouped(std::ssize(listing.sequences)));
    return previewAndRun(invocation, arguments, request, listing.sequences);
}

Result<> takeSetAsideCommand(const Invocation &invocation, const JobArguments &arguments,
                             Action action)
{
    WEIR_ASSIGN(const Query query, queryOf(invocation, arguments));
    WEIR_ASSIGN(Request request, requestOf(action, arguments));
    request.source = {dialect::Address::parse(arguments.entity).entity};
    request.areSetAside = true;
    return previewAndRun(invocation, arguments, request,
                         {query.sequences.begin(), query.sequences.end()});
}

Result<> takeActiveCommand(const Invocation &invocation, const JobArguments &arguments,
                           Action action)
{
    WEIR_ASSIGN(Request request, requestOf(action, arguments));
    request.source = dialect::Address::parse(arguments.entity);
    request.areActive = true;
    if (!arguments.dryRun)
        WEIR_TRY(countedOnFailure(invocation.workspace->checkWritable(), invocation, request));
    WEIR_ASSIGN(const Query query, queryOf(invocation, arguments));
    ProgressBar bar("Scanning");
    const auto showProgress = [&bar](std::int64_t seen) {
        bar.show(0, 0, [seen] { return counted(seen, "message"); });
    };
    WEIR_ASSIGN(const Listing listing,
                countedOnFailure(selectActive(*invocation.workspace, request.source, query,
                                              showProgress, invocation.stop),
                                 invocation, request));
    bar.wipe();
    printWarnings(listing.hints);
    return previewAndRun(invocation, arguments, request, listing.sequences);
}

Result<> importCommand(const Invocation &invocation, const JobArguments &arguments)
{
    WEIR_ASSIGN(Request request, requestOf(Action::Import, arguments));
    request.to = arguments.entity;
    request.file = arguments.file;
    return previewAndRun(invocation, arguments, request, {});
}

Result<> restoreCommand(const Invocation &invocation, const JobArguments &arguments)
{
    WEIR_ASSIGN(Request request, requestOf(Action::Restore, arguments));
    request.restoredJob = arguments.job;
    return previewAndRun(invocation, arguments, request, {});
}

Result<> resumeCommand(const Invocation &invocation, const JobArguments &arguments)
{
    WEIR_ASSIGN(const Journal journal, Journal::open(*invocation.workspace));
    WEIR_ASSIGN(const JobRecord job, journal.job(arguments.job));
    const Pace own = job.request.pace;
    const Pace pace{arguments.rate.value_or(own.perSecond), arguments.trial.value_or(own.trial),
                    arguments.trialWait ? paceOf(arguments).trialWait : own.trialWait};
    return runWithProgress(invocation, [&](JobControl &control) {
        return resumeJob(*invocation.workspace, job.id, pace, control, invocation.stop,
                         invocation.remark.operatorNote, arguments.acceptUnchecked);
    });
}

} // namespace weir::app
