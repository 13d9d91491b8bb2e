#include "core/operations/feeds/arrivals.h"

#include <QFileInfo>
#include <QRegularExpression>

#include <algorithm>

namespace weir::feeds {
namespace {

// A writer may also close its file between two parts, so even a closed one must rest.
constexpr Milliseconds restOfClosedFile = std::chrono::seconds(5);
constexpr Milliseconds restOfAnyFile = std::chrono::minutes(1);

bool isTemporaryName(const std::string &name)
{
    static const QRegularExpression pattern(
        R"(\A(\.|~\$|(thumbs\.db|desktop\.ini)\z)|(\.(part|partial|filepart|tmp|crdownload)|~)\z)",
        QRegularExpression::CaseInsensitiveOption);
    return pattern.match(QString::fromStdString(name)).hasMatch();
}

// On its own, ".asc" may be a table.
bool isCompanionName(const std::string &name)
{
    static const QRegularExpression pattern(
        R"(\A((.*\.|_)?((md5|sha\d*)(sums?)?|crc(32)?|sfv|cksum|checksums?|sig|p7s|minisig|done|)"
        R"(ok|ready|completed?|success|flag|trg|trigger)|.*\.[a-z]\w*\.asc)\z)",
        QRegularExpression::CaseInsensitiveOption);
    return pattern.match(QString::fromStdString(name)).hasMatch();
}

} // namespace

Result<StampedFiles> filesIn(const std::string &folder, const std::string &pattern)
{
    StampedFiles files;
    std::error_code error;
    for (const std::string &name : os::namesIn(folder, error)) {
        const std::string path = fmt::format("{}/{}", folder, name);
        if (isTemporaryName(name) || isCompanionName(name)
            || QFileInfo(QString::fromStdString(path)).isHidden())
            continue;
        if (const std::optional<FileStamp> stamp = FileStamp::of(path))
            files.emplace(name, *stamp);
    }
    if (error)
        return fail(ErrorKind::Storage, "Cannot read the folder {}: {}.", folder, error.message());
    if (!pattern.empty()) {
        const auto wanted =
            QRegularExpression::fromWildcard(QString::fromStdString(pattern), Qt::CaseInsensitive);
        std::erase_if(files, [&wanted](const auto &file) {
            return !wanted.match(QString::fromStdString(file.first)).hasMatch();
        });
    }
    return files;
}

Arrivals::Arrivals(std::string folder, std::optional<Milliseconds> settle, std::string pattern)
    : m_folder(std::move(folder)), m_settle(settle), m_pattern(std::move(pattern))
{}

Result<> Arrivals::look()
{
    WEIR_ASSIGN(const StampedFiles files, filesIn(m_folder, m_pattern));
    std::erase_if(m_files, [&files](const auto &known) { return !files.contains(known.first); });
    for (const auto &[name, stamp] : files)
        note(name, stamp);
    return {};
}

// A slow copy keeps its turn before a later and quicker one. A file that is replaced loses it.
void Arrivals::note(const std::string &name, const FileStamp &stamp)
{
    const auto time = SteadyClock::now();
    Sighting &seen = m_files.try_emplace(name, Sighting{stamp, time, stamp.modified}).first->second;
    if (seen.stamp == stamp)
        return;
    const bool isAnother =
        stamp.size < seen.stamp.size
        || time - seen.restsSince > std::max(m_settle.value_or(restOfAnyFile), restOfAnyFile);
    seen = {stamp, time, isAnother ? stamp.modified : std::min(seen.turn, stamp.modified)};
}

std::optional<Arrivals::Next> Arrivals::next()
{
    while (!m_files.empty()) {
        const auto oldest = std::ranges::min_element(
            m_files, {}, [](const auto &known) { return known.second.turn; });
        const std::string &name = oldest->first;
        const std::optional<FileStamp> stamp = FileStamp::of(m_folder + '/' + name);
        if (!stamp) {
            m_files.erase(oldest);
            continue;
        }
        if (*stamp == oldest->second.stamp)
            return Next{name, *stamp, whyNotYet(name, oldest->second), oldest->second.turn};
        note(name, *stamp);
        return Next{name, *stamp, "is still arriving", oldest->second.turn};
    }
    return {};
}

std::string Arrivals::whyNotYet(const std::string &name, Sighting &sighting) const
{
    const auto writing = os::Writing::of(m_folder + '/' + name);
    if (writing.isOpen.value_or(false)) {
        sighting.restsSince = SteadyClock::now();
        return "is still open for writing";
    }
    const Milliseconds needed =
        m_settle.value_or(writing.isOpen.has_value() ? restOfClosedFile : restOfAnyFile);
    if (SteadyClock::now() - sighting.restsSince >= needed
        || (writing.lastChange && now() - *writing.lastChange >= needed))
        return {};
    return fmt::format("must stay unchanged for {:g} s", toSeconds(needed));
}

} // namespace weir::feeds
