#include "core/simulation/scenario.h"

#include "core/simulation/theory.h"
#include "core/support/files/json_records.h"
#include "core/support/files/text_reader.h"
#include "core/support/text.h"

#include <QByteArray>
#include <charconv>
#include <cmath>
#include <variant>

namespace weir::simulation {
namespace {

using json::Node;

constexpr const char *versionKey = "weir_scenario";
constexpr const char *syncWorkersKey = "sync_workers";
constexpr int formatVersion = 1;

struct Setting
{
    std::string key;
    std::variant<double *, int *, std::uint64_t *, bool *> value;
    double lowest = 0;
    double highest = 1;
};

std::vector<Setting> settingsOf(Scenario &scenario)
{
    constexpr double shortestMs = 1e-3;
    constexpr double longestMs = 1e9;
    std::vector<Setting> all{{"arrival", &scenario.arrival, 1e-6, 1e9},
                             {"service_ms", &scenario.serviceMs, shortestMs, longestMs},
                             {"fixed_service", &scenario.isServiceFixed},
                             {"consumers", &scenario.consumers, 1, Scenario::maxConsumers},
                             {syncWorkersKey, &scenario.syncWorkers, 1, Scenario::maxConsumers},
                             {"failure", &scenario.failure, 0, 1},
                             {"max_deliveries", &scenario.maxDeliveries, 1, 10'000},
                             {"retries", &scenario.retries},
                             {"seconds", &scenario.seconds, 1e-3, 1e9},
                             {"seed", &scenario.seed, 0, 0x1p64},
                             {"burst_at", &scenario.burstAt, 0, 1e9}};
    for (std::size_t i = 0; i < scenario.steps.size(); ++i) {
        const std::string name = laneKeys[Validation + i];
        all.push_back({name + "_service_ms", &scenario.steps[i].serviceMs, shortestMs, longestMs});
        all.push_back(
            {name + "_consumers", &scenario.steps[i].consumers, 1, Scenario::maxConsumers});
    }
    return all;
}

template<typename T>
Result<> readInto(T *target, const Node &node)
{
    if constexpr (std::is_same_v<T, bool>) {
        if (node.kind != Node::Kind::Boolean)
            return fail(ErrorKind::BadInput, "{} must be true or false.", node.name);
        *target = node.text == "true";
    } else {
        const char *const end = node.text.data() + node.text.size();
        const auto [stop, error] = std::from_chars(node.text.data(), end, *target);
        if (node.kind != Node::Kind::Number || error != std::errc() || stop != end)
            return fail(ErrorKind::BadInput, "{} must be a {}number within its range.", node.name,
                        std::is_integral_v<T> ? "whole " : "");
    }
    return {};
}

Result<Scenario> scenarioIn(const Node &object)
{
    if (!object.find(versionKey))
        return fail(ErrorKind::BadInput, "this is not a scenario: it has no '{}'.", versionKey);
    if (QByteArray::fromStdString(object[versionKey].text).toDouble() > formatVersion)
        return fail(ErrorKind::BadInput,
                    "this scenario was saved by a newer Weir. Upgrade Weir to open it.");
    Scenario scenario;
    const std::vector<Setting> settings = settingsOf(scenario);
    for (const Node &member : object.children) {
        const auto setting = std::ranges::find(settings, member.name, &Setting::key);
        if (setting != settings.end())
            WEIR_TRY(std::visit([&member](auto *target) { return readInto(target, member); },
                                setting->value));
        else if (member.name != versionKey)
            return fail(ErrorKind::BadInput, "'{}' is not a setting of a scenario.",
                        oneLine(member.name, 80));
    }
    WEIR_TRY(scenario.check(true));
    return scenario;
}

std::string boundText(double bound)
{
    return bound >= 1   ? grouped(std::int64_t(bound))
           : bound == 0 ? "0"
                        : fmt::format("{:.{}f}", bound, int(std::lround(-std::log10(bound))));
}

} // namespace

Result<> Scenario::check(bool isFile) const
{
    Scenario copy = *this;
    for (const Setting &setting : settingsOf(copy)) {
        const double value =
            std::visit([](const auto *number) { return double(*number); }, setting.value);
        if (value >= setting.lowest && value <= setting.highest)
            continue;
        std::string flag = "--" + setting.key;
        std::ranges::replace(flag, '_', '-');
        return fail(ErrorKind::BadInput, "{} must be from {} to {}, and is {}.",
                    isFile ? setting.key : flag, boundText(setting.lowest),
                    boundText(setting.highest), value);
    }
    return {};
}

Result<> Scenario::checkSize() const
{
    const double inBurst = burstAt > 0 ? std::clamp(seconds - burstAt, 0.0, burstSeconds) : 0;
    const double arrivals = arrival * (seconds + (burstFactor - 1) * inBurst);
    if (arrivals > maxArrivals * 1.000001)
        return fail(ErrorKind::BadInput,
                    "--arrival times --seconds makes {} arrivals, and the limit is {}.",
                    grouped(std::int64_t(arrivals)), grouped(std::int64_t(maxArrivals)));
    const double attempts =
        std::min(arrivals * attemptsPerDocument(*this), consumers * seconds * 1000 / serviceMs);
    if (attempts > maxAttempts)
        return fail(ErrorKind::BadInput,
                    "With this --failure and --max-deliveries the run makes {} attempts, and the "
                    "limit is {}.",
                    grouped(std::int64_t(attempts)), grouped(std::int64_t(maxAttempts)));
    return {};
}

Result<Scenario> Scenario::parse(std::string_view json)
{
    return json::parse(json).and_then(scenarioIn);
}

Result<Scenario> Scenario::load(const std::string &path)
{
    constexpr std::size_t maxBytes = 64 << 10;
    WEIR_ASSIGN(const auto reader, files::TextReader::open(path));
    std::optional<Scenario> found;
    WEIR_TRY(files::readJsonObjects(
        *reader, maxBytes,
        [&](std::int64_t line, std::string_view, const Node &object) -> Result<> {
            const Result<Scenario> scenario = scenarioIn(object);
            if (!scenario || found)
                return files::errorAt(
                    path, line, found ? "a file holds one scenario." : scenario.error().message);
            found = *scenario;
            return {};
        }));
    if (!found)
        return fail(ErrorKind::BadInput, "{} holds no scenario.", path);
    return *found;
}

std::string Scenario::toJson() const
{
    Scenario copy = *this;
    Node object = Node::object().add(versionKey, formatVersion);
    for (const Setting &setting : settingsOf(copy)) {
        // A Weir that lacks this setting can open the file as long as it is not needed.
        if (setting.key == syncWorkersKey && syncWorkers == 1)
            continue;
        const auto token =
            std::visit([](const auto *value) { return fmt::format("{}", *value); }, setting.value);
        object.add(setting.key, Node{Node::Kind::Number, token});
    }
    return json::indented(json::compact(object)) + '\n';
}

} // namespace weir::simulation
