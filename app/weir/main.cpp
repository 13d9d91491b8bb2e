#include "app/console.h"
#include "app/launch.h"
#include "app/stop_signals.h"
#include "core/support/os/exit.h"
#include "ui/shell/log.h"
#include "ui/shell/memory.h"
#include "ui/shell/shell.h"
#include "ui/theme/figures.h"
#include "ui/theme/theme.h"
#include "ui/widgets/parts.h"

#include <CLI/CLI.hpp>
#include <QApplication>
#include <QDialog>
#include <QDir>
#include <QFontDatabase>
#include <QLibraryInfo>
#include <QStandardPaths>
#include <QTranslator>

#include <algorithm>

namespace weir::app {
namespace {

const QStringList themeNames = {"system", "light", "dark"}; // In the order of ThemeMode.

struct Arguments
{
    workspace::Choices choices;
    bool isDemo = false;
    std::string page;
    std::string theme;
    std::string screenshot;
    double afterSeconds = 2;
    std::pair<int, int> size;
};

CLI::Validator oneOf(const QStringList &names)
{
    std::vector<std::string> allowed;
    for (const QString &name : names)
        allowed.push_back(name.toStdString());
    return CLI::IsMember(allowed).description("");
}

std::optional<int> parse(Arguments &arguments, int argc, char **argv)
{
    const ConsoleSetup console;
    CLI::App parser("An operations console for Azure Service Bus and RabbitMQ.", "weir");
    parser.footer("Example:\n  weir --demo");
    addGlobalOptions(parser, arguments.choices);
    parser.add_flag("--json")->group(""); // A global option, with nothing to change here.
    parser.add_flag("--demo", arguments.isDemo,
                    "Run made-up traffic on a scratch sandbox, whatever the options above say");
    parser.add_option("--page", arguments.page, "Page to open")
        ->type_name(ui::MainWindow::pageNames().join('|').toStdString())
        ->check(oneOf(ui::MainWindow::pageNames()));
    parser.add_option("--theme", arguments.theme, "Colours, for this run")
        ->type_name(themeNames.join('|').toStdString())
        ->check(oneOf(themeNames));
    parser.add_option("--size", arguments.size, "Size of the window, such as 1280x720")
        ->delimiter('x')
        ->type_name("WxH")
        ->check(CLI::Range(400, 8000).description(""));
    CLI::Option *screenshot = parser
                                  .add_option("--screenshot", arguments.screenshot,
                                              "Save a picture of the window, and exit")
                                  ->type_name("FILE");
    parser.add_option("--after", arguments.afterSeconds, "Wait so long before the picture (2)")
        ->type_name("SECONDS")
        ->check(CLI::Range(0.0, 86400.0).description(""))
        ->needs(screenshot);
    return parseArguments(parser, argc, argv);
}

// Without a display Qt would abort. A picture needs none.
Result<> findDisplay(const Arguments &arguments)
{
    if (hasDisplay() || !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        return {};
    if (arguments.screenshot.empty())
        return fail(ErrorKind::Refused,
                    "There is no display to open the window on. weirctl works without one.");
    qputenv("QT_QPA_PLATFORM", "offscreen");
    return {};
}

Result<> showWindow(const Arguments &arguments)
{
    // A picture neither depends on the user's settings nor changes them.
    std::optional<ui::Memory> memory;
    if (arguments.screenshot.empty()) {
        memory.emplace();
        ui::startLog();
    }
    const QString theme = !arguments.theme.empty() ? QString::fromStdString(arguments.theme)
                          : memory                 ? memory->theme()
                                                   : QString();
    ui::applyTheme(ui::ThemeMode(std::max<qsizetype>(themeNames.indexOf(theme), 0)));

    ui::Shell shell(memory ? &*memory : nullptr);
    WEIR_TRY(shell.start({arguments.choices, arguments.isDemo}));
    QObject::connect(&shell, &ui::Shell::finished, [] { QApplication::exit(); });
    ui::MainWindow &window = shell.window();
    if (arguments.size.first > 0)
        window.resize(arguments.size.first, arguments.size.second);
    if (!arguments.page.empty())
        window.showPage(QString::fromStdString(arguments.page));
    window.show();
    shell.greet();

    Result<> outcome;
    if (!arguments.screenshot.empty())
        QTimer::singleShot(
            Milliseconds(int(arguments.afterSeconds * 1000)), Qt::PreciseTimer, &window, [&] {
                if (!window.grab().save(QString::fromStdString(arguments.screenshot)))
                    outcome =
                        fail(ErrorKind::Storage,
                             "Cannot save {}. Its folder must exist, and its name end in .png.",
                             arguments.screenshot);
                window.close();
            });
    const SignalStop signalStop;
    const std::stop_callback closeOnSignal(signalStop.token(), [&shell] {
        QMetaObject::invokeMethod(&shell, [&shell] { shell.window().close(); });
    });
    QApplication::exec();

    if (memory && arguments.theme.empty())
        memory->keepTheme(themeNames[int(ui::themeMode())]);
    return outcome;
}

// Qt's own words follow only where Weir's do, so that no dialog is in two languages.
void installTranslations()
{
    const auto install = [](const QString &catalogue, const QString &folder) {
        auto *translator = new QTranslator(QCoreApplication::instance());
        return translator->load(QLocale(), catalogue, "_", folder)
               && QCoreApplication::installTranslator(translator);
    };
    QStringList folders = QStandardPaths::standardLocations(QStandardPaths::GenericDataLocation);
    folders.insert(1, QCoreApplication::applicationDirPath() + "/../share"); // After the user's.
    if (std::ranges::any_of(folders, [&](const QString &folder) {
            return install("weir", folder + "/weir/translations");
        }))
        install("qtbase", QLibraryInfo::path(QLibraryInfo::TranslationsPath));
}

// The portable archive and Windows bring those that the package depends on.
void addOwnFonts()
{
    const QDir folder(QCoreApplication::applicationDirPath() + "/../share/weir/fonts");
    for (const QFileInfo &font : folder.entryInfoList(QDir::Files))
        QFontDatabase::addApplicationFont(font.filePath());
}

int run(const Arguments &arguments, char **argv)
{
    if (const Result<> display = findDisplay(arguments); !display)
        return report(display.error());
    int ownArguments = 1;
    const QApplication application(ownArguments, argv);
    QGuiApplication::setDesktopFileName("weir");
    installTranslations();
    addOwnFonts();
    const Result<> outcome = showWindow(arguments);
    if (outcome)
        return Done;
    const int status = report(outcome.error());
    // A launch from the desktop hides standard error.
    if (arguments.screenshot.empty() && QGuiApplication::platformName() != "offscreen")
        ui::inform(nullptr, ui::Shell::tr("Weir cannot start.\n\n%1").arg(ui::problemText(outcome)))
            ->exec();
    return status;
}

} // namespace
} // namespace weir::app

int main(int argc, char **argv)
{
    using namespace weir::app;
    Arguments arguments;
    const std::optional<int> status = parse(arguments, argc, argv);
    weir::os::exit(status ? *status : run(arguments, argv));
}
