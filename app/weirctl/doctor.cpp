#include "core/operations/doctor/doctor.h"

#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/support/text.h"

#include <QStringList>

namespace weir::app {
namespace {

using doctor::Finding;
using json::Node;

Node toJson(const Finding &finding)
{
    return Node::object()
        .add("subject", finding.subject)
        .add("verdict", nameOf(finding.verdict))
        .add("text", finding.text)
        .add("next_step", textOrNull(finding.nextStep));
}

void print(const Finding &finding, int subjectWidth)
{
    const char *mark = std::array{"ok", "note", "FAIL", "-"}.at(std::size_t(finding.verdict));
    std::string lead = fmt::format("{:6}{:{}}", mark, finding.subject, subjectWidth);
    for (const QString &line : QString::fromStdString(finding.text).split('\n'))
        printLine(std::exchange(lead, std::string(lead.size(), ' '))
                  + oneLine(line.toStdString(), 1000));
    if (!finding.nextStep.empty())
        printLine(
            fmt::format("{:{}}Next: {}", "", 6 + subjectWidth, oneLine(finding.nextStep, 1000)));
    std::fflush(stdout);
}

} // namespace

Result<> doctorCommand(const Invocation &invocation, const DoctorArguments &arguments)
{
    const workspace::Workspace &workspace = *invocation.workspace;
    if (arguments.probes && !arguments.yes && !hasKeyboard())
        return fail(ErrorKind::BadInput, "The probe creates and deletes entities, and there is no "
                                         "terminal to ask on. Add --yes.");

    Result<> outcome;
    Node checks = Node::array();
    Node observations = Node::array();
    const auto reportTo = [&](Node &list, int width) {
        return [&, width](const Finding &finding) {
            list.add({}, toJson(finding));
            if (!invocation.json)
                print(finding, width);
            if (finding.verdict == Finding::Verdict::Failed && outcome)
                outcome = fail(ErrorKind::Refused, "The check '{}' failed. {}", finding.subject,
                               finding.text);
        };
    };
    doctor::examine(workspace, arguments.entity, reportTo(checks, 9), invocation.stop);
    const std::string question =
        fmt::format("Create a few entities named Weir-Probe-… on {}, try them, and delete them?",
                    workspace.busName());
    if (outcome && arguments.probes)
        outcome = arguments.yes || ask(question, invocation.stop)
                      ? doctor::probe(workspace, reportTo(observations, 34), invocation.stop)
                      : fail(ErrorKind::Cancelled, "Nothing was created.");
    if (invocation.json)
        printJson(Node::object()
                      .add("bus", workspace.busName())
                      .add("checks", checks)
                      .add("probe", observations));
    return invocation.stop.stop_requested() ? fail(ErrorKind::Cancelled, "Stopped.") : outcome;
}

} // namespace weir::app
