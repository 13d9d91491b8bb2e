#include "core/project/project.h"

#include "core/support/files/text_reader.h"
#include "core/support/text.h"

#include <QFileInfo>

#include <algorithm>

// Resources in a static library are linked only if something names them.
static void linkBuiltInProject()
{
    Q_INIT_RESOURCE(built_in_project);
}

namespace weir::project {

std::string AlertSettings::webhookVariable() const
{
    return webhook.starts_with("${") ? webhook.substr(2, webhook.size() - 3) : std::string();
}

Project Project::builtIn()
{
    linkBuiltInProject();
    Project project = load(":/built-in.toml").value();
    project.name = "Built-in project";
    return project;
}

Result<Project> Project::load(const std::string &path)
{
    constexpr std::size_t maxBytes = 4 << 20;
    if (path == builtInName)
        return builtIn();
    WEIR_ASSIGN(const auto reader, files::TextReader::open(path));
    const Result<std::string_view> text = reader->lookAhead(maxBytes + 1);
    if (!text)
        return fail(ErrorKind::BadInput,
                    "{} is not a text file in UTF-8, as a project file must be.", path);
    if (text->size() > maxBytes)
        return fail(ErrorKind::BadInput,
                    "{} is larger than the {} MiB that a project file may have.", path,
                    maxBytes >> 20);
    WEIR_ASSIGN(Project project, parse(*text, path));
    project.name = QFileInfo(QString::fromStdString(path)).fileName().toStdString();
    return project;
}

std::vector<std::string> Project::stageNames() const
{
    std::vector<std::string> names;
    names.reserve(dedupeStages.size() + consumers.size());
    for (const DedupeSettings &stage : dedupeStages)
        names.push_back(stage.name);
    for (const ConsumerSettings &stage : consumers)
        names.push_back(stage.name);
    return names;
}

std::vector<std::string> Project::stageInputs() const
{
    std::vector<std::string> inputs;
    inputs.reserve(dedupeStages.size() + consumers.size());
    for (const DedupeSettings &stage : dedupeStages)
        inputs.push_back(stage.from);
    for (const ConsumerSettings &stage : consumers)
        inputs.push_back(stage.from);
    return inputs;
}

std::vector<std::string> Project::programs() const
{
    std::vector<std::string> lines;
    for (const ConsumerSettings &stage : consumers) {
        const std::string passed = joined(stage.handler.passedVariables, ", ");
        if (!stage.handler.command.empty())
            lines.push_back(joined(stage.handler.command, " ")
                            + (passed.empty() ? "" : " (which is given " + passed + ')'));
    }
    return lines;
}

const ConsumerSettings *Project::consumer(std::string_view stageName) const
{
    const auto found = std::ranges::find(consumers, stageName, &ConsumerSettings::name);
    return found == consumers.end() ? nullptr : &*found;
}

} // namespace weir::project
