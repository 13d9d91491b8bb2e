#include "tests/support/desk.h"

namespace weir::testing {

Program::Ending Desk::ctl(const Texts &arguments) const
{
    const QString data = QString::fromStdString("WEIR_DATA=" + folder.path("data"));
    return Program(arguments, {.environment = {data}}).finish();
}

std::string Desk::countIn(const std::string &path, const char *count) const
{
    const json::Node status = ctl({"status", "--json"}).json();
    for (const json::Node &entity : status.find("entities")->children) {
        if (at(entity, "path") == path)
            return at(entity, count);
    }
    return "(not listed)";
}

std::string inSource(const std::string &path)
{
    return WEIR_SOURCE "/" + path;
}

std::string demoDocuments()
{
    return inSource("resources/demo/documents");
}

} // namespace weir::testing
