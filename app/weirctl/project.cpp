#include "app/weirctl/command.h"
#include "app/weirctl/piped_feed.h"
#include "app/weirctl/terminal.h"
#include "core/operations/feeds/pipeline.h"
#include "core/operations/feeds/proposal.h"
#include "core/operations/feeds/send.h"
#include "core/support/error_text.h"
#include "core/support/escapes.h"
#include "core/support/text.h"

#include <QFile>
#include <QTemporaryDir>

namespace weir::app {
namespace {

using json::Node;

constexpr const char *usualProjectFile = "weir.toml";

Node arrayOf(const std::vector<std::string> &texts)
{
    Node array = Node::array();
    for (const std::string &text : texts)
        array.add({}, Node::string(text));
    return array;
}

void printNextSteps(const feeds::Pipeline &pipeline, const std::string &sample,
                    const std::string &path)
{
    const std::string weirctl = "  weirctl --config " + shellWord(path);
    std::string send = fmt::format("{} send {} {} --process {}", weirctl, pipeline.input(),
                                   shellWord(sample), shellWord(pipeline.process));
    const files::RecordOptions &records = pipeline.records;
    for (const std::string &field : records.keyFields)
        send += " --key " + shellWord(field);
    for (const auto &[flag, value] : {std::pair("encoding", records.encoding),
                                      {"separator", records.separator},
                                      {"records", records.records},
                                      {"sheet", records.sheet}})
        send += value.empty() ? "" : fmt::format(" --{} {}", flag, shellWord(value));
    printLine(
        fmt::format("Wrote {}. To create its entities, send the first feed and run it:", path));
    printLine(weirctl + " topology apply");
    if (sample == "-" || !feeds::liesIn(sample, pipeline.folder))
        printLine(withHiddenEscaped(send) + (pipeline.isSnapshot ? " --snapshot" : ""));
    printLine(weirctl + " run");
}

void printProposal(const Invocation &invocation, const feeds::Pipeline &pipeline,
                   const feeds::Proposal &proposal, const std::string &writtenFile)
{
    const std::vector<std::string> &key = pipeline.records.keyFields;
    Node reasons = Node::object();
    if (key == proposal.keyFields)
        reasons.add("key", proposal.whyKey);
    for (const feeds::Proposal::Field &field : proposal.fields) {
        if (!field.whyIgnored.empty() && std::ranges::count(pipeline.ignore, field.pointer) > 0)
            reasons.add(field.pointer, field.whyIgnored);
    }
    if (invocation.json) {
        printJson(Node::object()
                      .add("file", textOrNull(writtenFile))
                      .add("process", pipeline.process)
                      .add("to", pipeline.input())
                      .add("key", arrayOf(key))
                      .add("ignore", arrayOf(pipeline.ignore))
                      .add("reasons", reasons));
        return;
    }
    const auto print = [&reasons](const char *label, const std::string &value,
                                  const std::string &topic) {
        printLine(fmt::format("{:9}{}", label, oneLine(value, 300)));
        if (const Node *reason = reasons.find(topic))
            printLine(fmt::format("{:9}{}", "", reason->text));
    };
    print("Process", pipeline.process, {});
    if (!pipeline.records.records.empty())
        print("Records", pipeline.records.records, {});
    print("Key", joined(key, ", "), "key");
    for (const std::string &pointer : pipeline.ignore)
        print("Ignore", pointer, pointer);
}

Result<> initFromSample(const Invocation &invocation, const InitArguments &arguments,
                        const std::string &sample, const std::string &path)
{
    WEIR_ASSIGN(const feeds::Proposal proposal,
                feeds::propose(sample, arguments.records, invocation.stop));
    feeds::Pipeline pipeline{
        arguments.process.empty() ? feeds::proposeProcess(sample) : arguments.process,
        arguments.records,
        arguments.ignore.empty() && !arguments.ignoresNothing ? proposal.ignored()
                                                              : arguments.ignore,
        arguments.isSnapshot, arguments.folder};
    pipeline.records.records = proposal.records;
    if (pipeline.records.keyFields.empty())
        pipeline.records.keyFields = proposal.keyFields;
    if (pipeline.records.keyFields.empty())
        return fail(ErrorKind::BadInput, "{} Name the key with --key.", proposal.whyKey);
    const auto unheard = [](std::int64_t, std::int64_t) {};
    WEIR_ASSIGN(const feeds::CheckedFeed checked,
                feeds::check(pipeline.feedOf(sample), unheard, invocation.stop));
    printWarnings(checked.warnings);
    for (std::size_t i = 0; i < arguments.ignore.size(); ++i) {
        WEIR_ASSIGN(pipeline.ignore[i], feeds::pointerIn(checked, arguments.ignore[i]));
    }
    if (!arguments.dryRun) {
        if (Result<> written = feeds::writeProject(pipeline, path, false); !written) {
            if (written.error().kind == ErrorKind::Refused) // As without a sample.
                written.error().kind = ErrorKind::BadInput;
            return written;
        }
    }
    printProposal(invocation, pipeline, proposal, arguments.dryRun ? "" : path);
    if (!invocation.json && !arguments.dryRun)
        printNextSteps(pipeline, arguments.sample, path);
    return {};
}

Result<> initFromPipe(const Invocation &invocation, InitArguments arguments,
                      const std::string &path)
{
    if (arguments.process.empty()) // There is no file's name to go by.
        arguments.process = "Feed";
    const QTemporaryDir folder;
    WEIR_ASSIGN(const std::string copy, copyStandardInput(folder, invocation.stop));
    Result<> done = initFromSample(invocation, arguments, copy, path);
    if (!done)
        nameStandardInput(done.error(), folder);
    return done;
}

} // namespace

Result<> initCommand(const Invocation &invocation, const InitArguments &arguments)
{
    const std::string path = arguments.file.empty() ? usualProjectFile : arguments.file;
    if (arguments.sample == "-")
        return initFromPipe(invocation, arguments, path);
    if (!arguments.sample.empty())
        return initFromSample(invocation, arguments, arguments.sample, path);
    QFile starter(":/starter.toml");
    QFile target(QString::fromStdString(path));
    if (target.exists())
        return fail(ErrorKind::BadInput,
                    "{} exists already, and was left as it is. Name another file.", path);
    if (!starter.open(QFile::ReadOnly) || !target.open(QFile::WriteOnly | QFile::NewOnly)
        || target.write(starter.readAll()) < 0 || !target.flush())
        return fail(ErrorKind::Storage, "Cannot write {}: {}.", path, errorTextOf(target));
    printResult(
        invocation, Node::object().add("file", path),
        fmt::format("Wrote {}. Edit it, try it with 'weirctl check', and give it to --config.",
                    path));
    return {};
}

Result<> checkCommand(const Invocation &invocation, const std::string &file)
{
    const std::string &chosen = file.empty() ? invocation.choices.projectFile : file;
    const std::string path = chosen.empty() ? usualProjectFile : chosen;
    WEIR_ASSIGN(project::Project project, project::Project::load(path));
    if (project.entities.empty())
        project.warnings.emplace_back("It declares nothing. 'weirctl init' writes a start.");
    const std::vector<std::string> programs = project.programs();
    printWarnings(project.warnings);
    const auto entities = std::ssize(project.entities);
    if (invocation.json) {
        printJson(Node::object()
                      .add("file", path)
                      .add("entities", entities)
                      .add("stages", arrayOf(project.stageNames()))
                      .add("programs", arrayOf(programs))
                      .add("warnings", arrayOf(project.warnings)));
        return {};
    }
    printLine(fmt::format("{} is valid: {} {}, {}.", path, grouped(entities),
                          entities == 1 ? "entity" : "entities",
                          counted(std::ssize(project.stageNames()), "stage")));
    for (const std::string &program : programs)
        printLine("When started, it runs: " + oneLine(program, 1000));
    return {};
}

} // namespace weir::app
