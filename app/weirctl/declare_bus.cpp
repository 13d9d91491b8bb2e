#include "app/weirctl/command_line.h"

namespace weir::app {
namespace {

void addSandbox(CommandLine &line)
{
    auto &arguments = line.hold<SandboxArguments>();
    CLI::App &command = line.add(line.parser(), "sandbox",
                                 "Host the sandbox until stopped, and print its connection string",
                                 "sandbox --port 5672", with(sandboxCommand, arguments));
    command
        .add_option_function<int>(
            "--port", [&line](int port) { line.choices().sandboxPort = port; },
            "Port on 127.0.0.1; 0 picks a free one")
        ->type_name("N")
        ->check(within(0, 65535));
    addChoice(command, "--right", arguments.right, {"Manage", "Listen", "Send"},
              "Print a key that has only this right");
    addChoice(command, "--tier", arguments.tier, {"Basic", "Standard", "Premium"},
              "Act as this tier; Basic has no transactions");
    addOption(command, "--credits-per-second", "N", arguments.creditsPerSecond,
              "Throttle beyond so many, as Azure does at 1000")
        ->check(CLI::NonNegativeNumber.description(""));
}

void addProfiles(CommandLine &line)
{
    auto &arguments = line.hold<ProfileArguments>();
    CLI::App &profile =
        line.group("profile", "Keep buses under names, with their secrets in the keychain");
    CLI::App &add = line.addLocal(
        profile, "add", "Save the connection from --bus or WEIR_BUS, or else from standard input",
        "profile add contoso-prod --production", with(addProfileCommand, arguments));
    addPositional(add, "NAME", arguments.name, "To give to --bus from now on");
    add.add_flag("--read-only", arguments.isReadOnly, "Never send, consume or change anything");
    add.add_flag("--production", arguments.isProduction,
                 "Ask for the entity's name before a change");
    line.addLocal(profile, "list", "List the profiles", "profile list", listProfilesCommand);
    addPositional(line.addLocal(profile, "remove", "Forget a profile and its secret",
                                "profile remove contoso-prod",
                                with(removeProfileCommand, arguments)),
                  "NAME", arguments.name, "Its name");
    CLI::App &signIn = line.addLocal(
        profile, "sign-in", "Sign in with Entra ID, and keep the sign-in in the keychain",
        "profile sign-in contoso-prod", with(signInCommand, arguments));
    CLI::App &signOut =
        line.addLocal(profile, "sign-out", "Take a profile's sign-in out of the keychain",
                      "profile sign-out contoso-prod", with(signOutCommand, arguments));
    for (CLI::App *command : {&signIn, &signOut})
        addPositional(*command, "NAME", arguments.name, "The profile's name");
    signIn.add_flag("--device-code", arguments.usesDeviceCode,
                    "Show a code to enter on another device, and open no browser");
}

void addDoctor(CommandLine &line)
{
    auto &arguments = line.hold<DoctorArguments>();
    CLI::App &command = line.add(line.parser(), "doctor",
                                 "Check the way to the bus, and say what to do where it fails",
                                 "doctor --bus contoso-prod", with(doctorCommand, arguments));
    addOption(command, "--entity", "ENTITY", arguments.entity, "Try the rights on this one");
    command.add_flag("--yes", arguments.yes, "Do not ask before the probe")
        ->needs(command.add_flag("--probe", arguments.probes,
                                 "Also try what Azure does not document, on scratch entities"));
}

void addTopology(CommandLine &line)
{
    auto &applying = line.hold<TopologyArguments>();
    CLI::App &topology =
        line.group("topology", "Give the bus the project's entities, or write down its own");
    CLI::App &apply =
        line.add(topology, "apply",
                 "Create what is missing and report what differs; change and delete nothing",
                 "topology apply --dry-run", with(applyTopologyCommand, applying));
    apply.add_flag("--dry-run", applying.dryRun, "Only report");
    CLI::Option *teamOnly =
        apply.add_flag("--team-only", applying.teamOnly,
                       "Only the logs through which engines and desks meet; needs no project");
    apply.add_flag("--without-team", applying.withoutTeam, "Only the project's entities")
        ->excludes(teamOnly);
    line.addConfirmation(apply);
    line.addNote(apply);

    auto &arguments = line.hold<TopologyExportArguments>();
    CLI::App &toFile =
        line.add(topology, "export", "Write the bus's entities as a project file",
                 "topology export contoso.toml", with(exportTopologyCommand, arguments));
    addOperand(toFile, "FILE", arguments.file, "weir.toml by default")->check(notBlank);
    addForce(toFile, arguments.force);
}

void addPeek(CommandLine &line)
{
    auto &arguments = line.hold<PeekArguments>();
    CLI::App &command = line.add(line.parser(), "peek", "Browse messages without locking them",
                                 "peek worker-queue --limit 10", with(peekCommand, arguments));
    addOperand(command, "ENTITY", arguments.entity,
               "Queue, TOPIC/Subscriptions/NAME, or either with /$DeadLetterQueue")
        ->required();
    addLimit(command, arguments.limit);
}

void addSearch(CommandLine &line)
{
    auto &arguments = line.hold<SearchArguments>();
    CLI::App &command = line.add(line.parser(), "search",
                                 "Find messages in all queues and subscriptions, active and dead",
                                 "search P-101 --limit 10", with(searchCommand, arguments));
    addOperand(command, "TEXT", arguments.text,
               "In a body, an id or a property; optional with --where")
        ->check(notBlank);
    addOption(command, "--where", "EXPR", arguments.where, "Only those that match this SQL filter")
        ->check(notBlank);
    addLimit(command, arguments.limit);
}

void addStatus(CommandLine &line)
{
    auto &paths = line.hold<std::vector<std::string>>();
    CLI::App &command =
        line.add(line.parser(), "status", "Show the counts of every queue and subscription",
                 "status --json", with(statusCommand, paths));
    addOperand(command, "ENTITY", paths, "Only these, without listing the bus");
}

void addCompose(CommandLine &line)
{
    auto &arguments = line.hold<ComposeArguments>();
    CLI::App &command =
        line.add(line.parser(), "compose", "Send one message",
                 R"(compose orders '{"id": 7}' --set region=EU)", with(composeCommand, arguments));
    addPositional(command, "ENTITY", arguments.entity, "Queue or topic");
    addOperand(command, "BODY", arguments.body, "Its text; without it, standard input");
    addOption(command, "--set", "NAME[:TYPE]=VALUE", arguments.set, "A property; may be repeated")
        ->allow_extra_args(false);
    addOption(command, "--id", "ID", arguments.id, "Its message id; a fresh one by default");
    addOption(command, "--delay", "S", arguments.delaySeconds, "Schedule it for so much later")
        ->check(within(0, 366 * 86'400));
    addOption(command, "--time-to-live", "S", arguments.lifetimeSeconds,
              "Let it expire after so long")
        ->check(within(1, 49 * 86'400));
    line.addConfirmation(command);
}

void addEntities(CommandLine &line)
{
    auto &arguments = line.hold<EntityArguments>();
    CLI::App &entity = line.group("entity", "Show, create, change or delete one entity");
    CLI::App &show = line.add(entity, "show", "Show its settings, counts and rules",
                              "entity show worker-queue", with(showEntityCommand, arguments));
    CLI::App &create = line.add(entity, "create", "Create a queue, a topic or a subscription",
                                R"(entity create events/Subscriptions/eu --filter "region = 'EU'")",
                                with(createEntityCommand, arguments));
    CLI::App &disable =
        line.add(entity, "disable", "Refuse its senders and receivers; its messages stay",
                 "entity disable orders", with(switchEntityCommand, arguments, false));
    CLI::App &enable = line.add(entity, "enable", "Let it work again", "entity enable orders",
                                with(switchEntityCommand, arguments, true));
    CLI::App &set = line.add(entity, "set", "Change some of its settings, and leave the others",
                             "entity set orders max_deliveries=5 time_to_live_seconds=never",
                             with(setEntityCommand, arguments));
    CLI::App &erase =
        line.add(entity, "delete", "Save its definition and its messages here, and delete it",
                 "entity delete orders --confirm orders", with(deleteEntityCommand, arguments));
    CLI::App &rule = line.group("rule", "Add or remove a subscription's rule");
    CLI::App &add = line.add(rule, "add", "Let more messages into a subscription",
                             R"(rule add events/Subscriptions/eu swiss "region = 'CH'")",
                             with(addRuleCommand, arguments));
    CLI::App &remove =
        line.add(rule, "remove", "Remove a rule; without any, a subscription gets nothing",
                 "rule remove events/Subscriptions/eu swiss", with(removeRuleCommand, arguments));
    for (CLI::App *command : {&show, &create, &disable, &enable, &set, &erase, &add, &remove})
        addPositional(*command, "ENTITY", arguments.settings.path,
                      "Its name, or TOPIC/Subscriptions/NAME");
    for (CLI::App *command : {&create, &disable, &enable, &set, &erase, &add, &remove}) {
        line.addConfirmation(*command);
        line.addNote(*command);
    }
    for (CLI::App *command : {&add, &remove})
        addPositional(*command, "NAME", arguments.ruleName, "The rule's name");
    addPositional(add, "FILTER", arguments.settings.filter, "In SQL");
    addOperand(set, "SETTING", arguments.assignments, "KEY=VALUE, with keys as in the project file")
        ->required();
    set.add_flag("--yes", arguments.yes, "Do not ask");
    erase.add_flag("--yes", arguments.yes, "Changes nothing, since the name is always needed");
    for (CLI::App *command : {&set, &erase})
        command->add_flag("--dry-run", arguments.dryRun, "Show the preview and change nothing");

    create.add_flag("--topic", arguments.isTopic, "A topic, rather than a queue");
    addOption(create, "--filter", "EXPR", arguments.settings.filter, "A subscription's, in SQL");
    addOption(create, "--max-deliveries", "N", arguments.settings.maxDeliveries,
              "Before a message is a dead letter (10)")
        ->check(within(1, INT_MAX));
    addOption(create, "--lock-seconds", "S", arguments.lockSeconds, "How long a lock lasts (60)")
        ->check(within(1, 300));
    create.add_flag("--sessions", arguments.settings.requiresSession,
                    "Every message needs a session id");
    create.add_flag("--partitioned", arguments.settings.isPartitioned, "Spread it over partitions");
}

} // namespace

void declareBusCommands(CommandLine &line)
{
    addProfiles(line);
    addDoctor(line);
    addSandbox(line);
    addTopology(line);
    addStatus(line);
    addPeek(line);
    addSearch(line);
    addCompose(line);
    addEntities(line);
}

} // namespace weir::app
