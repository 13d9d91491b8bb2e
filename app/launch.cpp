#include "app/launch.h"

#include "app/console.h"
#include "app/manual.h"
#include "app/suggestion.h"
#include "core/support/escapes.h"
#include "core/support/text.h"
#include "core/support/version.h"

#include <CLI/CLI.hpp>
#include <QCoreApplication>
#include <QRegularExpression>

#include <sstream>

namespace weir::app {
namespace {

// A mistyped command line is quoted in its error, and may hold a connection string.
void printError(const std::string &text)
{
    static const QRegularExpression secret(
        R"(((?:SharedAccess(?:Key|Signature)|AccountKey|ClientSecret|sig)\s*=)[^;\s']*|(://[^:/\s]*:)(?!PASSWORD@)\S*(?=@))",
        QRegularExpression::CaseInsensitiveOption);
    const std::string line =
        fmt::format("{}: {}\n", QCoreApplication::applicationName().toStdString(),
                    withHiddenEscaped(
                        QString::fromStdString(text).replace(secret, R"(\1\2***)").toStdString()));
    writeText(stderr, line);
}

} // namespace

void addGlobalOptions(CLI::App &parser, workspace::Choices &choices)
{
    const auto add = [&parser](const char *flag, const char *type, const char *variable,
                               std::string &value, const char *purpose) {
        // An unset shell variable must not quietly select the default bus or folder.
        const auto given = [](const std::string &text) {
            return text.empty() ? "it is empty" : "";
        };
        parser.add_option(flag, value, purpose)->type_name(type)->envname(variable)->check(given);
    };
    parser.allow_windows_style_options(false); // It would take a JSON pointer for an option.
    parser.set_version_flag("--version", parser.get_name() + ' ' + version());
    parser.option_defaults()->take_last();
    add("--data", "DIR", "WEIR_DATA", choices.dataFolder,
        "Folder for the sandbox and the stages' state");
    add("--config", "FILE", "WEIR_CONFIG", choices.projectFile,
        "Project file, or built-in, which is the default");
    add("--bus", "BUS", "WEIR_BUS", choices.bus,
        "Profile, connection string or AMQP URL; without it, the sandbox");
    add("--ca-file", "FILE", "WEIR_CA_FILE", choices.caFile,
        "Also trust the certificates in this PEM file");
    add("--proxy", "URL", "WEIR_PROXY", choices.proxy, "Connect through this HTTP proxy");
    parser.add_flag("--websockets", choices.usesWebSockets, "Reach Service Bus on port 443");
    parser.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::Throw);
}

std::optional<int> parseArguments(CLI::App &parser, int argc, char **argv)
{
    QCoreApplication::setApplicationName(QString::fromStdString(parser.get_name()));
    if (const std::optional<std::string> text = manualFor(parser, {argv + 1, argv + argc})) {
        writeText(stdout, *text);
        return Done;
    }
    try {
        parser.parse(argc, argv);
        return std::nullopt;
    } catch (const CLI::Success &request) {
        std::ostringstream text;
        const int status = parser.exit(request, text);
        writeText(stdout, text.str());
        return status;
    } catch (const CLI::ParseError &error) {
        const std::vector<std::string> unknown = parser.remaining(true);
        const CLI::App *command = &parser;
        std::string name = parser.get_name();
        while (!command->get_subcommands().empty()) {
            command = command->get_subcommands().front();
            name += ' ' + command->get_name();
        }
        const std::string problem =
            unknown.empty() ? error.what() + std::string(".")
                            : fmt::format("'{}' is not expected here.{}", unknown.front(),
                                          didYouMean(unknown.front(), wordsAfter(*command)));
        printError(fmt::format("{} See '{} --help'.", problem, name));
        return BadUsage;
    }
}

int report(const Error &error)
{
    printError(error.message);
    return error.kind == ErrorKind::BadInput ? BadUsage : Failed;
}

} // namespace weir::app
