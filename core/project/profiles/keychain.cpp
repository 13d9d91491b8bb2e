#include "core/project/profiles/keychain.h"

#include "core/project/profiles/sign_in.h"
#include "core/support/error_text.h"
#include "core/support/os/user.h"

#include <QEventLoop>

#include <qt6keychain/keychain.h>

namespace weir::profiles {
namespace {

constexpr const char *service = "Weir";

Result<> complete(QKeychain::Job &job, const Profile &profile)
{
    job.setAutoDelete(false);
    job.setInsecureFallback(false);
    job.setKey(os::keychainKey(QString::fromStdString(profile.keychainEntry())));
    QEventLoop loop;
    QObject::connect(&job, &QKeychain::Job::finished, &loop, &QEventLoop::quit);
    job.start();
    loop.exec();
    if (job.error() == QKeychain::EntryNotFound)
        return fail(ErrorKind::NotFound, "The keychain does not have it.");
    if (job.error() != QKeychain::NoError)
        return fail(ErrorKind::Storage, "There is no keychain that Weir can use ({}).",
                    errorTextOf(job));
    return {};
}

} // namespace

Result<std::string> keychain::read(const Profile &profile)
{
    QKeychain::ReadPasswordJob job(service);
    WEIR_TRY(complete(job, profile));
    return job.textData().toStdString();
}

Result<> keychain::write(const Profile &profile, const std::string &secret)
{
    QKeychain::WritePasswordJob job(service);
    job.setTextData(QString::fromStdString(secret));
    return complete(job, profile);
}

Result<> keychain::remove(const Profile &profile)
{
    QKeychain::DeletePasswordJob job(service);
    return complete(job, profile);
}

Result<bus::Endpoint> unlock(const Profile &profile, const SecretPrompt &prompt)
{
    if (profile.isPersonal())
        resumeSignIn(profile);
    const std::string given = qEnvironmentVariable(profile.variable().c_str()).toStdString();
    if (!given.empty() || !profile.needsSecret())
        return profile.endpoint(given);
    const Result<std::string> kept = keychain::read(profile);
    if (const auto secret = kept     ? std::optional(*kept)
                            : prompt ? prompt(profile)
                                     : std::nullopt;
        secret && !secret->empty())
        return profile.endpoint(*secret);
    return fail(ErrorKind::BadInput,
                "The profile '{}' needs its secret. {} Put it in the variable {}.", profile.name,
                kept ? "The keychain's is empty." : kept.error().message, profile.variable());
}

void forgetSecret(const Profile &profile)
{
    // It may never have been there.
    if (profile.isPersonal())
        std::ignore = signOut(profile);
    else if (profile.needsSecret())
        std::ignore = keychain::remove(profile);
}

} // namespace weir::profiles
