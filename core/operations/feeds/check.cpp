#include "core/bus/sender.h"
#include "core/operations/feeds/repeats.h"
#include "core/operations/feeds/send.h"
#include "core/support/text.h"

namespace weir::feeds {
namespace {

Digest followedBy(const Digest &earlier, const files::Record &record)
{
    return Digest::of(record.body, shortHash(earlier));
}

/// An array's items become members that are named by their places. False once `room` is used up.
bool addToShape(json::Node &shape, const json::Node &value, int &room)
{
    for (std::size_t i = 0; i < value.children.size(); ++i) {
        const json::Node &child = value.children[i];
        const std::string place = value.kind == json::Node::Kind::Array ? std::to_string(i) : "";
        const std::string &name = place.empty() ? child.name : place;
        std::vector<json::Node> &members = shape.children;
        auto member = i < members.size() && members[i].name == name
                          ? members.begin() + std::ptrdiff_t(i)
                          : std::ranges::find(members, name, &json::Node::name);
        if (member == members.end()) {
            if (--room < 0)
                return false;
            member = members.insert(member, {json::Node::Kind::Object, {}, name});
        }
        if (!addToShape(*member, child, room))
            return false;
    }
    return true;
}

/// Fills in what a check learns from each record.
class Survey
{
public:
    explicit Survey(CheckedFeed &checked)
        : m_checked(checked), m_repeats(checked.feed, checked.files)
    {
        if (checked.feed.isKeyed())
            checked.shape = json::Node::object();
    }

    /// Gives whether to leave the record out.
    Result<bool> observe(const Origin &origin)
    {
        const files::Record &record = *origin.record;
        if (!record.doubt.empty()
            && (m_checked.feed.isSnapshot || m_checked.feed.refusesRepeatedKeys))
            return fail(ErrorKind::BadInput,
                        "{} is too doubtful for a snapshot or a watched feed: {}", origin.file.path,
                        record.doubt);
        for (const std::string &note : record.notes) {
            if (++m_notes <= mostNotes)
                m_checked.warnings.push_back(fmt::format("{}: {}", origin.file.name, note));
        }
        m_checked.content = followedBy(m_checked.content, record);
        const Header header{&origin.file, record.headerLine};
        if (m_checked.shape
            && (std::exchange(m_header, header) != header || record.headerLine == 0)) {
            const Result<json::Node> value = json::parse(record.body);
            if (!value || !addToShape(*m_checked.shape, *value, m_room))
                m_checked.shape.reset();
        }
        WEIR_ASSIGN(const bool isLeftOut, m_repeats.observe(origin));
        if (isLeftOut)
            m_checked.repeats.push_back(m_checked.messages + std::ssize(m_checked.repeats));
        return isLeftOut;
    }

    void finish()
    {
        if (m_notes > mostNotes)
            m_checked.warnings.push_back(
                fmt::format("And {} like these.", counted(m_notes - mostNotes, "more warning")));
        if (const std::optional<std::string> warning = m_repeats.warning())
            m_checked.warnings.push_back(*warning);
    }

private:
    using Header = std::pair<const FeedFile *, std::int64_t>;

    static constexpr std::int64_t mostNotes = 20;

    CheckedFeed &m_checked;
    Repeats m_repeats;
    std::int64_t m_notes = 0;
    Header m_header; ///< The last record's. Further rows below it add nothing to the shape.
    int m_room = 10'000;
};

std::size_t largestMessageOf(const workspace::Workspace &workspace, const std::string &entity,
                             const std::stop_token &stop)
{
    constexpr std::size_t premium = 100 << 20;
    constexpr std::size_t unstated = 16 << 20; // What RabbitMQ 4 takes unless it is told otherwise.
    const auto connection = workspace.connect(stop);
    if (!connection) {
        const dialect::EntitySettings *declared = workspace.project().entity(entity);
        return declared ? std::size_t(declared->maxMessageKilobytes) << 10 : 0;
    }
    if (!workspace.isReadOnly()) {
        if (const auto sender = bus::Sender::open(**connection, entity)) {
            const std::size_t stated = (*sender)->maxMessageBytes();
            return stated == SIZE_MAX ? unstated : std::min(stated, premium);
        }
    }
    // Only a bus of Service Bus's kind, which has sessions, gives each entity a size.
    return (*connection)->capabilities().sessions
               ? std::size_t(workspace.settingsOf(entity, stop).maxMessageKilobytes) << 10
               : unstated;
}

} // namespace

Result<CheckedFeed> check(const Feed &feed, const Progress &progress, const std::stop_token &stop)
{
    if (feed.isSnapshot && !feed.isKeyed())
        return fail(ErrorKind::BadInput, "A snapshot needs a process name and a key field.");
    CheckedFeed checked{feed};
    WEIR_ASSIGN(checked.files, filesOf(feed));
    std::int64_t totalBytes = 0;
    for (const FeedFile &file : checked.files)
        totalBytes += file.size;

    Survey survey(checked);
    const auto visit = [&](const Origin &origin) -> Result<> {
        WEIR_ASSIGN(const bool isLeftOut,
                    origin.record ? survey.observe(origin) : Result<bool>(false));
        const bool isSample =
            !isLeftOut && checked.messages++ < std::int64_t(CheckedFeed::sampleSize);
        if (isSample || !origin.record) { // That a whole file can be read shows only so.
            WEIR_ASSIGN(Message message, messageOf(feed, origin));
            if (isSample)
                checked.sample.push_back(std::move(message));
        }
        progress(origin.bytesRead, totalBytes);
        return unlessStopped(stop);
    };
    WEIR_TRY(readOrigins(feed, checked.files, visit));
    if (feed.isSnapshot && checked.messages == 0)
        return fail(ErrorKind::BadInput,
                    "This snapshot has no records, which would mean that every key of {} is gone.",
                    oneLine(feed.process, 100));
    survey.finish();
    return checked;
}

Result<CheckedFeed> check(const Feed &feed, const workspace::Workspace &workspace,
                          const std::string &entity, const Progress &progress,
                          const std::stop_token &stop)
{
    Result<CheckedFeed> checked = check(feed, progress, stop);
    if (checked || checked.error().kind != ErrorKind::BadInput)
        return checked;
    const std::size_t largest = largestMessageOf(workspace, entity, stop);
    if (largest <= feed.largestMessage + roomForStages)
        return checked;
    Feed larger = feed;
    larger.largestMessage = largest - roomForStages;
    return check(larger, progress, stop);
}

Result<> readAgain(const CheckedFeed &checked, const OriginVisitor &visit)
{
    const auto changed = [] {
        return fail(ErrorKind::BadInput, "The files changed while they were being read.");
    };
    Digest content;
    std::int64_t place = 0;
    auto repeat = checked.repeats.begin();
    const std::int64_t places = checked.messages + std::ssize(checked.repeats);
    const auto pass = [&](const Origin &origin) -> Result<> {
        if (place++ == places)
            return changed();
        if (origin.record)
            content = followedBy(content, *origin.record);
        if (repeat == checked.repeats.end() || *repeat != place - 1)
            return visit(origin);
        ++repeat;
        return {};
    };
    WEIR_TRY(readOrigins(checked.feed, checked.files, pass));
    if (place != places || content != checked.content)
        return changed();
    return {};
}

} // namespace weir::feeds
