#include "core/project/project.h"
#include "core/project/workspace/editing.h"
#include "core/support/files/output_file.h"
#include "core/support/json/pointer.h"
#include "core/support/text.h"

#include <QFile>
#include <toml++/toml.h>

#include <algorithm>

namespace weir::workspace {
namespace {

/// Edits one stage of a valid project in its text, since writing a parsed one would lose comments.
class StageText
{
public:
    StageText(std::string text, std::size_t index) : m_text(std::move(text)), m_index(index) {}

    const std::string &text() const { return m_text; }

    void compareJson()
    {
        const toml::table root = toml::parse(m_text);
        const toml::node *compare = stageIn(root).get("compare");
        if (!compare)
            return addAfter("to", "compare = \"json\"");
        if (compare->value_or(std::string()) == "json")
            return;
        const std::size_t begin = offsetOf(compare->source().begin);
        m_text.replace(begin, offsetOf(compare->source().end) - begin, "\"json\"");
    }

    void ignore(const std::string &pointer)
    {
        // A JSON string is a TOML string too.
        const std::string quoted = json::compact(json::Node::string(pointer));
        const toml::table root = toml::parse(m_text);
        const toml::array *list = stageIn(root).get_as<toml::array>("ignore");
        if (!list)
            addAfter("compare", "ignore = [" + quoted + ']');
        else if (list->empty())
            m_text.insert(offsetOf(list->source().begin) + 1, quoted);
        else
            m_text.insert(offsetOf(list->back().source().end), ", " + quoted);
    }

private:
    const toml::table &stageIn(const toml::table &root) const
    {
        return *root["dedupe"][m_index].as_table();
    }

    void addAfter(std::string_view key, const std::string &setting)
    {
        const toml::table root = toml::parse(m_text);
        const toml::source_region &place = stageIn(root).get(key)->source();
        const std::size_t end = offsetOf(place.end);
        if (stageIn(root).is_inline()) {
            m_text.insert(end, ", " + setting);
            return;
        }
        const std::size_t line = offsetOf({place.begin.line, 1});
        const std::string indent =
            m_text.substr(line, m_text.find_first_not_of(" \t", line) - line);
        const char *lineEnd = m_text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
        m_text.insert(std::min(m_text.find_first_of("\r\n", end), m_text.size()),
                      lineEnd + indent + setting);
    }

    /// Columns count characters, and a byte-order mark is none.
    std::size_t offsetOf(const toml::source_position &position) const
    {
        std::size_t offset = markOf(m_text).size;
        for (json::Location at; offset < m_text.size(); at.advance(m_text[offset++])) {
            if (at.line == position.line && at.column == position.column
                && (m_text[offset] & 0xC0) != 0x80)
                break;
        }
        return offset;
    }

    std::string m_text;
    std::size_t m_index;
};

} // namespace

Result<> ignoreField(const std::string &projectPath, const std::string &stageName,
                     const std::string &pointer)
{
    using project::Project;
    if (!json::parsePointer(pointer) || !isUtf8(pointer))
        return fail(ErrorKind::BadInput, "'{}' is not a JSON pointer such as /exportedAt.",
                    oneLine(pointer, 60));
    if (projectPath.empty() || projectPath == Project::builtInName)
        return fail(ErrorKind::BadInput,
                    "The built-in project cannot be changed. Make a project file, and ignore the "
                    "field there.");
    WEIR_ASSIGN(const Project before, Project::load(projectPath));
    const auto stage =
        std::ranges::find(before.dedupeStages, stageName, &project::DedupeSettings::name);
    if (stage == before.dedupeStages.end())
        return fail(ErrorKind::NotFound, "{} has no dedupe stage {}.", projectPath,
                    oneLine(stageName, 100));
    if (std::ranges::count(stage->ignore, pointer) > 0)
        return {};

    QFile file(QString::fromStdString(projectPath));
    const std::string bytes = file.open(QFile::ReadOnly) ? file.readAll().toStdString() : "";
    file.close();
    const Result<Project> typed = Project::parse(bytes, projectPath);
    if (!typed || typed->stageNames() != before.stageNames())
        return fail(ErrorKind::BadInput, "{} can be edited only if it is saved as UTF-8.",
                    projectPath);
    StageText edited(bytes, std::size_t(stage - before.dedupeStages.begin()));
    edited.compareJson();
    edited.ignore(pointer);
    WEIR_TRY(Project::parse(edited.text(), projectPath));
    WEIR_ASSIGN(const auto output, files::OutputFile::create(projectPath));
    output->write(edited.text());
    return output->finish();
}

} // namespace weir::workspace
