#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/support/text.h"

namespace weir::app {
namespace {

using json::Node;
using profiles::Profile;

Node toJson(const Profile &profile)
{
    return Node::object()
        .add("name", profile.name)
        .add("connection", profile.connection)
        .add("read_only", Node::boolean(profile.isReadOnly))
        .add("production", Node::boolean(profile.isProduction))
        .add("variable", profile.variable());
}

} // namespace

Result<> addProfileCommand(const Invocation &invocation, const ProfileArguments &arguments)
{
    workspace::Choices choices = invocation.choices;
    if (choices.bus.empty())
        choices.bus =
            readLine("Paste the connection string or URL (it is not shown):", invocation.stop,
                     Echo::Off)
                .value_or("");
    std::optional<Profile> original;
    if (profiles::isProfileName(choices.bus)) {
        WEIR_ASSIGN(original, profiles::find(choices.folder(), choices.bus));
    }
    WEIR_ASSIGN(bus::Endpoint endpoint, choices.endpointOf(original));
    WEIR_ASSIGN(Profile profile, Profile::of(arguments.name, endpoint));
    // Saving a new key under an old name must not lift its protection.
    const Profile earlier = profiles::find(choices.folder(), arguments.name).value_or(Profile());
    profile.isReadOnly = arguments.isReadOnly || earlier.isReadOnly;
    profile.isProduction =
        arguments.isProduction || earlier.isProduction || (original && original->isProduction);
    WEIR_TRY(profiles::save(choices.folder(), profile));
    if (earlier.isPersonal() && earlier.keychainEntry() != profile.keychainEntry())
        profiles::forgetSecret(earlier);

    const Result<> kept =
        profile.needsSecret() ? profiles::keychain::write(profile, endpoint.secret()) : Result<>();
    printResult(invocation,
                toJson(profile).add("in_keychain", Node::boolean(profile.needsSecret() && kept)),
                fmt::format("{1} the profile {0}. {2} {0}", profile.name,
                            earlier.name.empty() ? "Saved"
                                                 : "Kept the marks and replaced the connection of",
                            profile.isPersonal() ? "Sign in: weirctl profile sign-in"
                                                 : "Try it: weirctl doctor --bus"));
    if (!kept)
        printWarnings(
            {fmt::format("The secret was not saved. {} Weir will ask for it, or take it from {}.",
                         kept.error().message, profile.variable())});
    return {};
}

Result<> listProfilesCommand(const Invocation &invocation)
{
    WEIR_ASSIGN(const std::vector<Profile> all, profiles::load(invocation.choices.folder()));
    Rows rows{{"Profile", "Marked", "Connection"}};
    for (const Profile &profile : all) {
        if (invocation.json)
            printJson(toJson(profile));
        rows.push_back({profile.name,
                        profile.isProduction && profile.isReadOnly ? "production, read-only"
                        : profile.isProduction                     ? "production"
                        : profile.isReadOnly                       ? "read-only"
                                                                   : "",
                        oneLine(profile.connection, 500)});
    }
    if (!invocation.json)
        all.empty() ? printNote("There are no profiles. 'weirctl profile add NAME' makes one.")
                    : printTable(rows, 3);
    return {};
}

Result<> removeProfileCommand(const Invocation &invocation, const ProfileArguments &arguments)
{
    WEIR_ASSIGN(const Profile profile, profiles::find(invocation.choices.folder(), arguments.name));
    WEIR_TRY(profiles::remove(invocation.choices.folder(), profile.name));
    profiles::forgetSecret(profile);
    printResult(invocation, Node::object().add("removed", profile.name),
                fmt::format("Removed the profile {}.", profile.name));
    return {};
}

} // namespace weir::app
