#include "core/project/profiles/sign_in.h"
#include "app/weirctl/command.h"
#include "app/weirctl/terminal.h"
#include "core/bus/account.h"

namespace weir::app {
namespace {

void showInvitation(const bus::Invitation &invitation)
{
    if (!invitation.code.empty())
        return printNote(fmt::format("To sign in, open {} on any device and enter the code {}",
                                     invitation.url, invitation.code));
    printNote("Sign in with this machine's browser. If it does not open, go to:");
    printNote(invitation.url);
    openInBrowser(invitation.url);
}

Result<profiles::Profile> personalProfile(const Invocation &invocation, const std::string &name)
{
    WEIR_ASSIGN(profiles::Profile profile, profiles::find(invocation.choices.folder(), name));
    if (!profile.isPersonal())
        return fail(ErrorKind::BadInput,
                    "Nobody signs in to '{}'. That is for a profile with Authentication=Browser or "
                    "Authentication=DeviceCode.",
                    profile.name);
    return profile;
}

} // namespace

Result<> ensureSignedIn(const Invocation &invocation)
{
    const workspace::Workspace &here = *invocation.workspace;
    if (!here.hasChosenBus())
        return {};
    WEIR_ASSIGN(const bus::Endpoint endpoint, here.endpoint());
    if (!endpoint.isPersonal() || bus::Account::of(endpoint).isSignedIn())
        return {};
    if (!hasKeyboard() || !hasScreen()) // Nobody would see the prompt.
        return bus::notSignedIn(endpoint);
    WEIR_TRY(bus::Account::of(endpoint).signIn(endpoint, showInvitation, invocation.stop));
    if (!here.profile())
        printNote("Signed in for this command only. A profile would keep the sign-in.");
    else if (const Result<> kept = profiles::keepSignIn(*here.profile()); !kept)
        printWarnings({"Signed in for this command only. " + kept.error().message});
    return {};
}

Result<> signInCommand(const Invocation &invocation, const ProfileArguments &arguments)
{
    WEIR_ASSIGN(const profiles::Profile profile, personalProfile(invocation, arguments.name));
    WEIR_ASSIGN(bus::Endpoint endpoint, invocation.choices.endpointOf(profile));
    if (arguments.usesDeviceCode)
        endpoint.signIn = bus::Endpoint::SignIn::DeviceCode;
    bus::Account &account = bus::Account::of(endpoint);
    WEIR_TRY(account.signIn(endpoint, showInvitation, invocation.stop));
    if (const Result<> kept = profiles::keepSignIn(profile); !kept)
        return fail(ErrorKind::Storage,
                    "The sign-in worked, but was not saved. {} At a terminal, each command will "
                    "ask you to sign in.",
                    kept.error().message);
    const std::string user = account.state().login.user;
    printResult(
        invocation, json::Node::object().add("name", profile.name).add("user", textOrNull(user)),
        fmt::format("Signed in to {}{}{}.", profile.name, user.empty() ? "" : " as ", user));
    return {};
}

Result<> signOutCommand(const Invocation &invocation, const ProfileArguments &arguments)
{
    WEIR_ASSIGN(const profiles::Profile profile, personalProfile(invocation, arguments.name));
    const Result<> removed = profiles::signOut(profile);
    if (!removed && removed.error().kind != ErrorKind::NotFound)
        return removed;
    printResult(invocation,
                json::Node::object()
                    .add("name", profile.name)
                    .add("was_signed_in", json::Node::boolean(removed.has_value())),
                removed ? fmt::format("Signed out of {}.", profile.name)
                        : fmt::format("Nobody was signed in to {}.", profile.name));
    return {};
}

} // namespace weir::app
