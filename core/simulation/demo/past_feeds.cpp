#include "core/simulation/demo/past_feeds.h"

#include "core/engine/dedupe/ledger/recorder.h"
#include "core/project/workspace/workspace.h"

#include <QRandomGenerator>

#include <algorithm>
#include <array>

namespace weir::demo {
namespace {

/// A table of customers that lives through some nights, as a stage would have judged it.
class NightlyExport
{
public:
    using News = dedupe::Case::News;
    static constexpr const char *process = "Customers";

    std::vector<dedupe::Case> night(Timestamp time, bool isRestamped)
    {
        m_time = time;
        m_cases.clear();
        std::erase_if(m_customers, [&](Customer &each) { return !visit(each, isRestamped); });
        for (int count = m_customers.empty() ? 400 : m_random.bounded(2, 10); count > 0; --count)
            add(m_customers.emplace_back(
                    Customer{++m_lastNumber, m_random.bounded(9000), m_random.bounded(6)}),
                News::New);
        for (dedupe::Case &each : m_cases)
            each.feed.size = std::ssize(m_customers);
        return m_cases;
    }

private:
    struct Customer
    {
        int number = 0;
        int balance = 0;
        int city = 0;
        bool isGold = false;

        json::Node row() const
        {
            constexpr std::array cities{"Antwerp",  "Gdańsk",    "Hamburg",
                                        "Le Havre", "Rotterdam", "Valencia"};
            json::Node node = json::Node::object();
            node.add("id", fmt::format("CUS-{:04}", number));
            node.add("city", cities.at(std::size_t(city) % cities.size()));
            node.add("tier", isGold ? "gold" : "standard");
            node.add("balance", std::int64_t(balance));
            return node;
        }
    };

    /// Gives whether the customer stays.
    bool visit(Customer &customer, bool isRestamped)
    {
        const int draw = m_random.bounded(1000);
        if (draw < 7) {
            dedupe::Case &gone = add(customer, News::Deleted);
            gone.deletes = gone.isAbsence = true;
            gone.previousBody = gone.body;
            return false;
        }
        const Customer before = customer;
        customer.balance += draw < 50 ? m_random.bounded(1, 400) : 0;
        customer.city += draw >= 45 && draw < 60 ? 1 : 0;
        customer.isGold = customer.isGold != (draw >= 60 && draw < 68);
        std::vector<json::Difference> differences;
        if (draw < 68)
            differences = json::differences(before.row(), customer.row());
        if (isRestamped)
            differences.push_back(
                {"/exportedAt", std::nullopt, '"' + isoText(m_time) + '"', "/exportedAt"});
        dedupe::Case &judged = add(customer, differences.empty() ? News::Unchanged : News::Changed);
        judged.differences = std::move(differences);
        return true;
    }

    dedupe::Case &add(const Customer &customer, News news)
    {
        dedupe::Case &judged = m_cases.emplace_back();
        judged.key = {process, fmt::format("CUS-{:04}", customer.number)};
        judged.position = {toUnixMs(m_time), ++m_sequence};
        judged.body = news == News::Unchanged ? "" : json::compact(customer.row());
        judged.news = news;
        judged.verdict = news == News::New         ? dedupe::Verdict::New
                         : news == News::Unchanged ? dedupe::Verdict::Duplicate
                                                   : dedupe::Verdict::Changed;
        judged.feed = {isoText(m_time), true, 0, "export@crm", "id"};
        return judged;
    }

    QRandomGenerator m_random{7};
    std::vector<Customer> m_customers;
    std::vector<dedupe::Case> m_cases;
    Timestamp m_time;
    int m_lastNumber = 0;
    std::int64_t m_sequence = 0;
};

} // namespace

Result<> plantPastFeeds(const workspace::Workspace &workspace)
{
    constexpr int nights = 20;
    constexpr int missedNight = 5;
    constexpr int restampedNight = 9;
    project::DedupeSettings stage = workspace.project().dedupeStages.front();
    stage.deletions = true;
    WEIR_ASSIGN(const std::string path, workspace.statePath(stage.name));
    WEIR_ASSIGN(const auto recorder, ledger::Recorder::open(path, stage));
    NightlyExport source;
    std::int64_t keys = 0;
    for (int age = nights - 1; age >= 0; --age) {
        if (age == missedNight)
            continue;
        const std::vector<dedupe::Case> cases = source.night(
            now() - std::chrono::minutes(40) - std::chrono::days(age), age == restampedNight);
        const dedupe::FeedMark &mark = cases.front().feed;
        WEIR_TRY(recorder->record(cases, nullptr));
        WEIR_TRY(recorder->note({.process = NightlyExport::process,
                                 .id = mark.id,
                                 .state = dedupe::Snapshot::State::Done,
                                 .start = cases.front().position,
                                 .size = mark.size,
                                 .judged = mark.size,
                                 .gone = std::ssize(cases) - mark.size,
                                 .keys = std::exchange(keys, mark.size)}));
    }
    return {};
}

} // namespace weir::demo
