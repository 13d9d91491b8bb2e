#include "core/simulation/demo/bad_night.h"

#include "core/bus/dialect/names.h"
#include "core/bus/sandbox/planting.h"
#include "core/engine/dedupe/output.h"
#include "core/message/bodies/gzip.h"
#include "core/message/bodies/legacy.h"
#include "core/operations/feeds/keyed_message.h"
#include "core/project/workspace/workspace.h"
#include "core/simulation/demo/past_feeds.h"
#include "core/simulation/demo/shop.h"
#include "core/support/digest.h"
#include "core/support/text.h"

#include <QRandomGenerator>

namespace weir::demo {
namespace {

using namespace std::chrono_literals;
using Field = Message::Field;

constexpr const char *backend = "worker-queue";
constexpr const char *notification = "documents/Subscriptions/notification";
constexpr const char *newsletters = "newsletters";
constexpr const char *errors = "error";
constexpr const char *tooManyDeliveries = "MaxDeliveryCountExceeded";

class Night
{
public:
    std::vector<sandbox::PlantedLetter> letters()
    {
        databaseOutage();
        unknownCurrency();
        oldPrices();
        mailFailures();
        failedOrders();
        forgottenNewsletters();
        std::ranges::sort(m_letters, {}, &sandbox::PlantedLetter::enqueued);
        return std::move(m_letters);
    }

private:
    struct Span
    {
        std::chrono::minutes from; ///< Before now.
        std::chrono::minutes length;
    };

    void add(const char *entity, Message message, Span span, const char *reason,
             const std::string &description)
    {
        const bool ranOut = std::string_view(reason) == tooManyDeliveries;
        message.setField(Field::MessageId,
                         Value::text(toHex(Digest::of(std::to_string(m_letters.size())).view())));
        message.setProperty(dialect::deadLetterReason, Value::text(reason));
        message.setProperty(
            dialect::deadLetterDescription,
            Value::text(ranOut ? "Message could not be consumed after 5 delivery attempts."
                               : description));
        if (ranOut)
            message.setProperty(dialect::lastErrorProperty, Value::text(description));
        const double share = (m_random.generateDouble() + m_random.generateDouble()) / 2;
        const Milliseconds offset(std::int64_t(share * double(Milliseconds(span.length).count())));
        m_letters.push_back({entity, std::move(message), now() - span.from + offset});
    }

    static Message change(const char *process, const std::string &key, const std::string &fields)
    {
        Message message =
            feeds::keyedMessage({process, key}, fmt::format(R"({{"id":"{}",{}}})", key, fields));
        message.setProperty(dedupe::verdictProperty, Value::text("FALSE"));
        return message;
    }

    Message claim(int number, const char *currency)
    {
        Message message = change(
            "Claims", fmt::format("CLM-{:05}", number),
            fmt::format(
                R"("policy":"POL-{:04}","amount":{}.{}0,"currency":"{}","status":"approved")",
                m_random.bounded(1, 600), m_random.bounded(80, 9000), m_random.bounded(10),
                currency));
        message.setProperty("region", Value::text(number % 3 == 0 ? "US" : "EU"));
        message.setProperty("priority", Value::int32(1 + number % 4));
        return message;
    }

    void databaseOutage()
    {
        for (int number = 20'400; number < 20'612; ++number)
            add(backend, claim(number, "EUR"), {170min, 55min}, tooManyDeliveries,
                fmt::format("Timed out after {} ms connecting to claims-db-{} on port 5432.",
                            30'000 + m_random.bounded(90), m_random.bounded(1, 4)));
    }

    void unknownCurrency()
    {
        for (int number = 20'700; number < 20'723; ++number)
            add(backend, claim(number, "EURO"), {400min, 390min}, "Http422",
                fmt::format("Claim CLM-{:05} has the unknown currency EURO.", number));
    }

    // The demo's traffic goes on to send newer content for these keys.
    void oldPrices()
    {
        for (int number = 1; number <= 9; ++number)
            add(backend,
                change(
                    "Products", fmt::format("SKU-{:04}", number),
                    fmt::format(R"("name":"Flow meter","price":{},"stock":0,"warehouse":"Antwerp")",
                                -number)),
                {330min, 40min}, "Http400", fmt::format("The price -{} is below zero.", number));
    }

    void mailFailures()
    {
        for (int number = 1; number <= 14; ++number) {
            const std::string letter = fmt::format(
                R"(<notice policy="POL-{0:04}"><to>holder{0}@example.com</to><subject>Your renewal</subject><premium currency="EUR">{1}.50</premium></notice>)",
                number, m_random.bounded(200, 900));
            const bool isPacked = number % 2 == 0;
            Message message = Message::withBody(
                isPacked ? bodies::gzip(letter)
                         : bodies::wrapLegacy(letter, bodies::LegacyKind::String));
            if (isPacked)
                message.setField(Field::ContentEncoding, Value::symbol("gzip"));
            message.setField(Field::Subject, Value::text(fmt::format("Renewal POL-{:04}", number)));
            if (number <= 10)
                add(notification, std::move(message), {95min, 30min}, tooManyDeliveries,
                    fmt::format("The mail gateway was busy; request {} timed out.",
                                77'000 + 13 * number));
            else
                add(notification, std::move(message), {300min, 280min}, "Http404",
                    fmt::format("There is no mailbox holder{}@example.com.", number));
        }
    }

    // As NServiceBus leaves them in its error queue.
    void failedOrders()
    {
        for (int number = 4600; number < 4800; ++number) {
            const Timestamp time = now() - 80min + (number - 4600) * 9s;
            const std::string id = toHex(Digest::of(fmt::format("order {}", number)).view());
            const std::string problem =
                fmt::format("Order {} has the unknown country code UK.", number);
            Message message = Message::withBody(fmt::format(
                R"({{"orderId":{},"total":{}.90,"shipTo":{{"city":"Leeds","country":"UK"}}}})",
                number, m_random.bounded(9, 400)));
            message.setField(Field::MessageId, Value::text(id));
            message.setField(Field::Subject, Value::text(fmt::format("PlaceOrder {}", number)));
            for (const auto &[name, text] :
                 std::initializer_list<std::pair<std::string, std::string>>{
                     {"MessageId", id},
                     {"EnclosedMessageTypes", "Shop.Messages.PlaceOrder"},
                     {"FailedQ", shopOrders},
                     {"TimeOfFailure", isoText(time)},
                     {"ExceptionInfo.ExceptionType", "System.ArgumentException"},
                     {"ExceptionInfo.Message", problem},
                     {"ExceptionInfo.StackTrace",
                      "System.ArgumentException: " + problem
                          + "\n   at Shop.Shipping.Country.Parse(String code)\n   at "
                            "Shop.Orders.PlaceOrderHandler.Handle(PlaceOrder message)"}})
                message.setProperty("NServiceBus." + name, Value::text(text));
            m_letters.push_back({errors, std::move(message), time, dialect::SubQueue::Main});
        }
    }

    // Nothing reads these any more, so there is a queue to purge.
    void forgottenNewsletters()
    {
        for (int number = 1; number <= 30; ++number) {
            Message message = Message::withBody(
                fmt::format(R"({{"to":"reader{}@example.com","issue":"Spring sale"}})", number));
            message.setField(Field::MessageId, Value::text(fmt::format("newsletter-{}", number)));
            message.setField(Field::Subject, Value::text("SendNewsletter"));
            m_letters.push_back({newsletters, std::move(message), now() - 9h + number * 1s,
                                 dialect::SubQueue::Main});
        }
    }

    QRandomGenerator m_random{1};
    std::vector<sandbox::PlantedLetter> m_letters;
};

} // namespace

Result<std::shared_ptr<workspace::Workspace>> openAfterBadNight(const std::string &dataFolder)
{
    auto workspace = std::make_shared<workspace::Workspace>(dataFolder, project::Project::builtIn(),
                                                            std::nullopt);
    // Another team's queues: they are on the bus, and not in the project.
    std::vector<dialect::EntitySettings> estate = workspace->project().topology();
    estate.insert(estate.end(), {{.path = shopOrders}, {.path = errors}, {.path = newsletters}});
    const std::vector<sandbox::PlantedLetter> letters = Night().letters();
    auto next = letters.begin();
    WEIR_TRY(sandbox::plantDeadLetters(workspace->sandboxStorePath(), estate, [&] {
        return next == letters.end() ? std::nullopt : std::optional(*next++);
    }));
    WEIR_TRY(plantPastFeeds(*workspace));
    return workspace;
}

} // namespace weir::demo
