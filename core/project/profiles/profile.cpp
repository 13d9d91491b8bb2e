#include "core/project/profiles/profile.h"

#include "core/support/error_text.h"
#include "core/support/json/node.h"
#include "core/support/storage/folder.h"
#include "core/support/text.h"

#include <QFile>
#include <QUrl>

#include <algorithm>

namespace weir::profiles {
namespace {

using json::Node;

constexpr const char *mask = "***";
constexpr int profilesVersion = 1;

std::string fileIn(const std::string &dataFolder)
{
    return dataFolder + "/profiles.json";
}

Result<> store(const std::string &dataFolder, std::vector<Profile> all)
{
    std::ranges::sort(all, {}, &Profile::name);
    Node list = Node::array();
    for (const Profile &profile : all)
        list.add({}, Node::object()
                         .add("name", profile.name)
                         .add("connection", profile.connection)
                         .add("read_only", Node::boolean(profile.isReadOnly))
                         .add("production", Node::boolean(profile.isProduction)));
    const Node file =
        Node::object().add("weir_profiles", profilesVersion).add("profiles", std::move(list));
    return storage::writePrivately(fileIn(dataFolder), json::indented(json::compact(file)) + '\n');
}

Result<std::vector<Profile>> allBut(const std::string &dataFolder, const std::string &name)
{
    WEIR_ASSIGN(std::vector<Profile> all, load(dataFolder));
    std::erase_if(
        all, [&name](const Profile &profile) { return equalIgnoringCase(profile.name, name); });
    return all;
}

} // namespace

Result<Profile> Profile::of(const std::string &name, bus::Endpoint endpoint)
{
    if (!isProfileName(name))
        return fail(ErrorKind::BadInput,
                    "A profile's name has up to 40 letters, digits, hyphens and underscores.");
    if (!QUrl(QString::fromStdString(endpoint.proxy)).password().isEmpty())
        return fail(
            ErrorKind::BadInput,
            "A profile cannot hold a proxy's password. Give that proxy in WEIR_PROXY instead.");
    if (!endpoint.secret().empty())
        endpoint.secret() = mask;
    return Profile{name, endpoint.connectionString()};
}

bool Profile::needsSecret() const
{
    Result<bus::Endpoint> masked = bus::Endpoint::parse(connection);
    return masked && masked->secret() == mask;
}

bool Profile::isPersonal() const
{
    return bus::Endpoint::parse(connection).value_or(bus::Endpoint()).isPersonal();
}

Result<bus::Endpoint> Profile::endpoint(const std::string &secret) const
{
    WEIR_ASSIGN(bus::Endpoint whole, bus::Endpoint::parse(connection));
    if (whole.secret() == mask) {
        // People paste the whole string when asked for its key.
        Result<bus::Endpoint> pasted = bus::Endpoint::parse(secret);
        whole.secret() = pasted ? pasted->secret() : secret;
    }
    whole.isReadOnly = isReadOnly;
    whole.profileName = name;
    return whole;
}

std::string Profile::variable() const
{
    return "WEIR_SECRET_" + QString::fromStdString(name).toUpper().replace('-', '_').toStdString();
}

std::string Profile::keychainEntry() const
{
    const bus::Endpoint target = bus::Endpoint::parse(connection).value_or(bus::Endpoint());
    // A key that the profile once had must not be taken for a refresh token.
    return target.isPersonal() ? caseFolded(
               fmt::format("{}@{}/sign-in/{}/{}", name, target.host, target.tenant, target.keyName))
                               : name + '@' + target.host;
}

bool isProfileName(std::string_view text)
{
    return matches(text, "[A-Za-z0-9][A-Za-z0-9_-]{0,39}");
}

Result<std::vector<Profile>> load(const std::string &dataFolder)
{
    const std::string path = fileIn(dataFolder);
    QFile file(QString::fromStdString(path));
    std::vector<Profile> all;
    if (!file.exists())
        return all;
    if (!file.open(QFile::ReadOnly))
        return fail(ErrorKind::Storage, "Cannot read {}: {}.", path, errorTextOf(file));
    const Result<Node> root = json::parse(QString::fromUtf8(file.read(1 << 20)).toStdString());
    if (!root)
        return fail(ErrorKind::Storage, "{} was left untouched, as it is {}", path,
                    root.error().message);
    if ((*root)["weir_profiles"].text != std::to_string(profilesVersion))
        return fail(ErrorKind::Storage,
                    "{} is damaged, or from a newer Weir: 'weir_profiles' is not {}. It was left "
                    "untouched.",
                    path, profilesVersion);
    for (const Node &entry : (*root)["profiles"].children)
        all.push_back({std::string(trimmed(entry["name"].text)), entry["connection"].text,
                       entry["read_only"].text == "true", entry["production"].text == "true"});
    return all;
}

Result<Profile> find(const std::string &dataFolder, const std::string &name)
{
    WEIR_ASSIGN(const std::vector<Profile> all, load(dataFolder));
    std::vector<std::string> names;
    for (const Profile &profile : all) {
        if (equalIgnoringCase(profile.name, name))
            return profile;
        names.push_back(profile.name);
    }
    // The name is not repeated: it may be a password that was pasted into the wrong place.
    return fail(ErrorKind::BadInput,
                "That is neither a connection string nor the name of a profile. {}",
                names.empty() ? "There are no profiles yet."
                              : "The profiles are: " + joined(names, ", ") + '.');
}

Result<> save(const std::string &dataFolder, const Profile &profile)
{
    WEIR_ASSIGN(std::vector<Profile> all, allBut(dataFolder, profile.name));
    all.push_back(profile);
    return store(dataFolder, std::move(all));
}

Result<> remove(const std::string &dataFolder, const std::string &name)
{
    WEIR_ASSIGN(std::vector<Profile> all, allBut(dataFolder, name));
    return store(dataFolder, std::move(all));
}

} // namespace weir::profiles
