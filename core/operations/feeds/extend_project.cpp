#include "core/operations/feeds/extend_project.h"

#include "core/project/project.h"
#include "core/support/files/output_file.h"

#include <QDir>

namespace weir::feeds {

Result<> extendProject(const Pipeline &pipeline, const std::string &path)
{
    WEIR_ASSIGN(const project::Project before, project::Project::load(path));
    if (std::ranges::count(before.stageInputs(), pipeline.input()) > 0)
        return fail(ErrorKind::BadInput,
                    "{} has a pipeline from {} already. Name another process, or use Send a feed.",
                    before.name, pipeline.input());
    if (liesIn(path, pipeline.folder))
        return fail(ErrorKind::BadInput, "{} lies in the folder to watch. Choose another folder.",
                    before.name);
    QFile old(QString::fromStdString(path));
    if (!old.open(QFile::ReadOnly))
        return fail(ErrorKind::Storage, "Cannot read {}.", path);
    std::string text = old.readAll().toStdString();
    old.close();
    const std::string own = pipeline.projectText(path);
    text += own.substr(own.find("\n\n") + (text.ends_with('\n') ? 1 : 0)); // Without its heading.
    if (const auto after = project::Project::parse(text, path); !after)
        return fail(ErrorKind::BadInput,
                    "The pipeline does not fit into {}, which was left as it is. {}", before.name,
                    after.error().message);
    WEIR_ASSIGN(const auto file, files::OutputFile::create(path));
    if (!pipeline.folder.empty() && !QDir().mkpath(QString::fromStdString(pipeline.folder)))
        return fail(ErrorKind::BadInput, "Cannot make the folder {}.", pipeline.folder);
    file->write(text);
    return file->finish();
}

} // namespace weir::feeds
