#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/support/text.h"

#include <QFile>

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

} // namespace

Result<> initCommand(const Invocation &invocation, const std::string &file)
{
    const std::string path = file.empty() ? usualProjectFile : file;
    QFile starter(":/starter.toml");
    QFile target(QString::fromStdString(path));
    if (target.exists())
        return fail(ErrorKind::BadInput,
                    "{} exists already, and was left as it is. Name another file.", path);
    if (!starter.open(QFile::ReadOnly) || !target.open(QFile::WriteOnly | QFile::NewOnly)
        || target.write(starter.readAll()) < 0 || !target.flush())
        return fail(ErrorKind::Storage, "Cannot write {}: {}.", path,
                    target.errorString().toStdString());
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
