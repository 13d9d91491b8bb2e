#include "core/project/handler_settings.h"

#include "core/project/builtin/builtin.h"
#include "core/support/text.h"

#include <QDir>
#include <QRegularExpression>
#include <QUrl>

namespace weir::project {
namespace {

Result<> readCommand(const Section &section, handlers::Settings &settings)
{
    WEIR_TRY(section.read("command", settings.command));
    if (settings.command.empty() || settings.command.front().empty())
        return section.error("command", "'command' is needed here: the program and its arguments, "
                                        "such as [\"./apply-update\", \"--quiet\"].");
    WEIR_TRY(section.read("persistent", settings.isPersistent));
    WEIR_TRY(section.read("pass_variables", settings.passedVariables));
    for (const std::string &name : settings.passedVariables) {
        if (!matches(name, R"(\w+)")) // It is not quoted, since it may be the secret itself.
            return section.error("pass_variables",
                                 "'pass_variables' takes the names of environment variables, such "
                                 "as [\"AZURE_CLIENT_SECRET\"].");
    }
    return {};
}

Result<> readHttp(const Section &section, handlers::Settings &settings)
{
    WEIR_ASSIGN(settings.url, section.required("url"));
    if (settings.url.find("${") != std::string::npos)
        return section.error(
            "url", "only a header can name an environment variable, since servers log addresses.");
    const QUrl url(QString::fromStdString(settings.url));
    if (!url.isValid() || url.host().isEmpty()
        || (url.scheme() != "http" && url.scheme() != "https"))
        return section.error("url",
                             "'url' must be a whole address that starts with http:// or https://.");
    if (!url.userInfo().isEmpty())
        return section.error("url", "a project file holds no password. Send it in a header: "
                                    "headers = { Authorization = \"Basic ${CREDENTIALS}\" }.");

    static const QRegularExpression token(R"(\A[\w!#$%&'*+.^`|~-]+\z)");
    WEIR_TRY(section.read("headers", settings.headers));
    for (const auto &header : settings.headers) {
        if (!token.match(QString::fromStdString(header.first)).hasMatch())
            return section.error("headers", fmt::format("'{}' cannot be the name of a header.",
                                                        oneLine(header.first, 60)));
    }
    return {};
}

Result<handlers::Level> readLevel(const Section &section, const std::string &folder)
{
    WEIR_ASSIGN(const std::string name, section.required("name"));
    if (section.has("schema") == section.has("check"))
        return section.error("name", "a level has either a 'schema' or a 'check'.");
    const char *key = section.has("schema") ? "schema" : "check";
    WEIR_ASSIGN(const std::string value, section.required(key));
    const QString file =
        QDir(QString::fromStdString(folder)).filePath(QString::fromStdString(value));
    Result<handlers::Check> check = section.has("schema")
                                        ? handlers::schemaCheck(file.toStdString())
                                        : handlers::builtInCheck(value);
    if (!check)
        return section.error(key, check.error().message);
    return handlers::Level{oneLine(name, 80), std::move(*check)};
}

Result<> readValidate(const Section &section, handlers::Settings &settings)
{
    WEIR_ASSIGN(const auto levels, section.listed("levels", {"name", "schema", "check"}));
    if (levels.empty())
        return section.error(
            "levels",
            "'levels' is needed here, such as [{ name = \"format\", check = \"json\" }].");
    for (const Section &level : levels) {
        WEIR_ASSIGN(settings.levels.emplace_back(), readLevel(level, settings.folder));
    }
    return {};
}

} // namespace

Result<handlers::Settings> readHandler(const Section &consumer, const std::string &folder)
{
    handlers::Settings settings{.folder = folder};
    std::size_t choice = 0;
    WEIR_ASSIGN(settings.name, consumer.required("handler"));
    WEIR_TRY(consumer.readChoice("handler", choice, handlers::names()));
    for (const auto &[key, owner] :
         {std::pair("command", "command"), std::pair("persistent", "command"),
          std::pair("pass_variables", "command"), std::pair("url", "http"),
          std::pair("headers", "http"), std::pair("levels", "validate")}) {
        if (consumer.has(key) && settings.name != owner)
            return consumer.error(key, fmt::format("'{}' needs handler = \"{}\".", key, owner));
    }
    if (settings.name == "command")
        WEIR_TRY(readCommand(consumer, settings));
    else if (settings.name == "http")
        WEIR_TRY(readHttp(consumer, settings));
    else if (settings.name == "validate")
        WEIR_TRY(readValidate(consumer, settings));
    else if (settings.name == "forward")
        WEIR_TRY(consumer.required("to"));
    return settings;
}

} // namespace weir::project
