#include "app/manual.h"

#include "core/support/text.h"
#include "core/support/version.h"

#include <CLI/CLI.hpp>
#include <QString>
#include <fmt/format.h>

namespace weir::app {
namespace {

std::vector<const CLI::Option *> shownOptionsOf(const CLI::App &command)
{
    return command.get_options(
        [](const CLI::Option *option) { return !option->get_group().empty(); });
}

std::string roff(const std::string &text)
{
    return "\\&"
           + QString::fromStdString(text)
                 .replace('\\', "\\e")
                 .replace('-', "\\-")
                 .replace('\'', "\\(aq")
                 .replace('\n', "\n.br\n\\&")
                 .toStdString();
}

std::string optionsPart(const CLI::App &command)
{
    std::string part;
    for (const CLI::Option *option : shownOptionsOf(command)) {
        if (option == command.get_help_ptr())
            continue;
        const std::string variable = option->get_envname();
        part += fmt::format(
            ".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", roff(option->get_name()),
            roff(option->get_type_size() == 0 ? "" : option->get_type_name()),
            roff(option->get_description() + (variable.empty() ? "" : " (" + variable + ')')));
    }
    // The footer's second paragraph only points to the global options.
    const std::string footer = command.get_footer();
    return footer.empty() ? part
                          : part + ".PP\n" + roff(footer.substr(0, footer.find("\n\n"))) + '\n';
}

std::string commandsPart(const CLI::App &parent, const std::string &path)
{
    std::string part;
    for (const CLI::App *command : parent.get_subcommands({})) {
        const std::string name = path + ' ' + command->get_name();
        part += fmt::format(".SS \"{}\"\n{}.\n{}{}", roff(name), roff(command->get_description()),
                            optionsPart(*command), commandsPart(*command, name));
    }
    return part;
}

std::string manPageOf(const CLI::App &parser)
{
    const std::string &name = parser.get_name();
    const std::string commands = commandsPart(parser, name);
    return fmt::format(".TH {0} 1 \"\" \"Weir {1}\"\n.SH NAME\n{0} \\- {2}\n.SH SYNOPSIS\n.B "
                       "{0}\n[OPTIONS]{3}\n.SH OPTIONS\n{4}{5}"
                       ".SH \"SEE ALSO\"\nThe manual, which is installed in share/doc/weir.\n",
                       name, version(), parser.get_description(),
                       commands.empty() ? "" : " COMMAND", optionsPart(parser),
                       commands.empty() ? "" : ".SH COMMANDS\n" + commands);
}

} // namespace

std::vector<std::string> wordsAfter(const CLI::App &command)
{
    std::vector<std::string> words;
    for (const CLI::App *next : command.get_subcommands({}))
        words.push_back(next->get_name());
    for (const CLI::App *level = &command; level; level = level->get_parent()) {
        for (const CLI::Option *option : shownOptionsOf(*level)) {
            if (option->nonpositional() && (level == &command || option != level->get_help_ptr()))
                words.push_back(option->get_name());
        }
    }
    return words;
}

std::optional<std::string> manualFor(const CLI::App &parser,
                                     const std::vector<std::string> &arguments)
{
    if (arguments == std::vector<std::string>{"--man-page"})
        return manPageOf(parser);
    if (arguments.empty() || arguments.front() != "--complete")
        return std::nullopt;
    const CLI::App *command = &parser;
    for (const std::string &word : arguments) {
        const auto named = command->get_subcommands(
            [&](const CLI::App *next) { return next->get_name() == word; });
        command = named.empty() ? command : named.front();
    }
    for (const CLI::App *level = command; level; level = level->get_parent()) {
        const CLI::Option *option = arguments.back().starts_with("--")
                                        ? level->get_option_no_throw(arguments.back())
                                        : nullptr;
        if (option
            && option->get_type_size() > 0) { // Its value is next: a choice, or the shell's guess.
            const std::string type = option->get_type_name();
            return matches(type, R"([\w-]+(\|[\w-]+)+)")
                       ? QString::fromStdString(type).replace('|', '\n').toStdString() + '\n'
                       : "";
        }
    }
    return joined(wordsAfter(*command), "\n") + '\n';
}

} // namespace weir::app
