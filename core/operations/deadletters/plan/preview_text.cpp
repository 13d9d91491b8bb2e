#include "core/operations/deadletters/plan/preview_text.h"

#include "core/support/text.h"

namespace weir::deadletters {
namespace {

using enum Fact::Weight;

constexpr std::size_t mostNamed = 8;

std::string listOf(const Tally &tally, std::int64_t all)
{
    std::vector<std::string> parts;
    for (const auto &[name, count] : tally) {
        if (parts.size() == mostNamed) {
            parts.push_back(fmt::format("and {} more", tally.size() - mostNamed));
            break;
        }
        parts.push_back(count == all ? name : fmt::format("{} ({})", name, grouped(count)));
    }
    return joined(parts, ", ");
}

std::string spanText(Milliseconds span)
{
    const std::int64_t seconds = (span.count() + 500) / 1000;
    if (seconds < 100)
        return counted(seconds, "second");
    return seconds < 6000 ? counted((seconds + 30) / 60, "minute")
                          : fmt::format("{:.1f} hours", double(seconds) / 3600);
}

Fact timeOf(const Preview &preview)
{
    const Pace &pace = preview.request.pace;
    const Milliseconds span = preview.estimate();
    std::string text = span < Milliseconds(1000) ? "Under a second" : "About " + spanText(span);
    if (pace.perSecond > 0)
        text += fmt::format(" at {} a second", pace.perSecond);
    else if (preview.creditsPerSecond > 0)
        text += fmt::format(", for {} within a budget of {} a second",
                            counted(preview.credits, "credit"), grouped(preview.creditsPerSecond));
    if (pace.trial > 0)
        text +=
            fmt::format(", after a trial of {} that {} {}",
                        grouped(std::min<std::int64_t>(pace.trial, preview.counts.remaining())),
                        preview.seesConsumption ? "may take" : "takes", spanText(pace.trialWait));
    return {"Time", text};
}

Fact modeOf(const Preview &preview)
{
    if (preview.request.action == Action::Discard)
        return {"Mode", "Each is saved here first, and can be restored"};
    if (!preview.request.removes())
        return {"Mode", preview.request.keepsIds ? "Sent with their own ids; nothing is removed"
                                                 : "Sent with new ids; nothing is removed"};
    if (preview.hasTransactions)
        return {"Mode", fmt::format("Transactions: a copy is sent and its {} removed as one",
                                    preview.request.areActive ? "original" : "dead letter")};
    return {"Mode",
            "No transactions: send, await acceptance, then remove. A crash may repeat a "
            "message under the same id, but cannot lose one",
            Caution};
}

Fact supersessionOf(const Preview &preview)
{
    if (!preview.whySupersessionUnchecked.empty() && preview.superseded == 0)
        return {"Superseded", "not checked, as " + preview.whySupersessionUnchecked, Caution};
    if (preview.superseded == 0)
        return {"Superseded",
                preview.unjudged == 0
                    ? "None"
                    : fmt::format("None found, but the stage has no earlier record of {}",
                                  counted(preview.unjudged, "message"))};
    return {
        "Superseded",
        fmt::format("{} with newer content under the same key {}",
                    counted(preview.superseded, "message"),
                    preview.request.skipsSuperseded() ? "will be skipped" : "may overwrite that"),
        Caution};
}

void addSupersession(const Preview &preview, std::vector<Fact> &facts)
{
    const bool involvesAStage = preview.hasKeys || preview.whySupersessionUnchecked.empty();
    if (preview.superseded > 0
        || (involvesAStage && preview.unchecked == 0 && preview.frameworks.empty()))
        facts.push_back(supersessionOf(preview));
    if (!preview.enginesAsked.empty())
        facts.push_back({"Checked by",
                         joined({preview.enginesAsked.begin(), preview.enginesAsked.end()}, ", ")});
    if (preview.unchecked > 0)
        facts.push_back({"Not checked",
                         fmt::format("{} may be superseded, and overwrite newer content. {}",
                                     counted(preview.unchecked, "message"), preview.whyUnchecked),
                         Caution});
}

Fact dedupeOf(const Preview &preview)
{
    std::vector<std::string> inputs;
    bool isHereOnly = false;
    for (const auto &[input, way] : preview.stagesTold) {
        inputs.push_back(input);
        isHereOnly = isHereOnly || way == keys::Withdrawals::Way::InThisDataFolder;
    }
    return {"Dedupe",
            fmt::format("The stage that reads {} is told of {}, so that the next feed sends {} "
                        "again{}",
                        joined(inputs, " and "), counted(preview.withdrawals, "message"),
                        preview.withdrawals == 1 ? "its key" : "their keys",
                        isHereOnly ? ". Its input is out of reach, so the keys are forgotten in "
                                     "the state that this data folder uses"
                                   : ""),
            isHereOnly ? Caution : Plain};
}

void addRouting(const Preview &preview, std::vector<Fact> &facts)
{
    const std::int64_t count = preview.counts.remaining();
    if (count == 0)
        return;
    facts.push_back({"Destination", listOf(preview.destinations, count)});
    if (preview.whyRulesUnchecked.empty())
        facts.push_back({"Recipients", listOf(preview.recipients, count)});
    else
        facts.push_back({"Recipients", "not checked. " + preview.whyRulesUnchecked, Caution});
    if (preview.extras.empty())
        return;
    facts.push_back(
        {"Extra recipients",
         listOf(preview.extras, count) + " would get a copy too, although it did not fail there",
         Caution});
    facts.push_back({"Rules that fix it", joined(preview.ruleChanges, "\n")});
}

} // namespace

std::string headlineOf(const Preview &preview, const std::string &busName)
{
    const Request &request = preview.request;
    const std::int64_t count = preview.counts.remaining();
    if (count == 0)
        return "Nothing to " + caseFolded(request.verb());
    const std::string where =
        !request.sends() ? "from " + request.source.entity
        : preview.destinations.size() == 1
            ? "to " + preview.destinations.begin()->first
            : "to " + counted(std::ssize(preview.destinations), "destination");
    return fmt::format("{} {} {} on {}", request.verb(), counted(count, "message"), where, busName);
}

std::vector<Fact> factsOf(const Preview &preview)
{
    const Request &request = preview.request;
    const std::string origin =
        request.action == Action::Import ? request.file
        : request.action == Action::Restore
            ? fmt::format("the copies that job {} saved", request.restoredJob)
            : request.source.text();
    std::vector<Fact> facts{
        {"Selected",
         fmt::format("{} from {}", counted(preview.counts.selected, "message"), origin)}};
    if (!preview.jobsElsewhere.empty())
        facts.push_back({"Other desks", joined(preview.jobsElsewhere, "\n"), Caution});
    if (!preview.causeNotes.empty())
        facts.push_back({"Noted cause", joined(preview.causeNotes, "\n"), Caution});
    std::size_t named = 0;
    for (const auto &[why, count] : preview.obstacles) {
        if (++named <= mostNamed)
            facts.push_back(
                {"Blocked", fmt::format("{}: {}", counted(count, "message"), why), Obstacle});
    }
    for (const std::string &caution : preview.cautions)
        facts.push_back({"Careful", caution, Caution});
    if (request.areActive && request.removes())
        facts.push_back(
            {"Careful",
             !preview.leavesSome && preview.counts.remaining() == preview.counts.selected
                 ? "These are live messages"
                 : "These are live messages. Those that the job passes over stay locked "
                   "until it ends, so stop the consumers first if order matters",
             Caution});
    if (request.source.subQueue == dialect::SubQueue::Main && preview.withoutReason > 0)
        facts.push_back({"Careful",
                         counted(preview.withoutReason, "message")
                             + " without a dead-letter reason may be live",
                         Caution});
    if (request.sends())
        addRouting(preview, facts);
    if (!preview.frameworks.empty())
        facts.push_back(
            {"Framework",
             listOf(preview.frameworks, preview.counts.remaining())
                 + ". The failure headers are removed, and the id that it goes by is kept"});
    if (!request.edit.isEmpty())
        facts.push_back({"Edit", request.edit.summary(), Caution});
    if (!preview.editSamples.empty())
        facts.push_back({"For example", joined(preview.editSamples, "\n")});
    if (preview.counts.selected > 0 && request.action != Action::Import && request.sends())
        addSupersession(preview, facts);
    if (preview.withdrawals > 0)
        facts.push_back(dedupeOf(preview));
    if (preview.counts.remaining() > 0)
        facts.insert(facts.end(), {modeOf(preview), timeOf(preview)});
    return facts;
}

} // namespace weir::deadletters
