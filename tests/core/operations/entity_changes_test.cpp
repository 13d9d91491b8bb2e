#include "core/bus/servicebus/atom_catalog.h"
#include "core/operations/deadletters/history/journal.h"
#include "core/operations/entities/deletion.h"
#include "core/project/entity_text.h"
#include "core/project/workspace/looking.h"
#include "tests/support/test_bus.h"
#include "tests/support/testing.h"
#include "tests/support/web_server.h"
#include "tests/support/workbench.h"

#include <QUrl>

namespace weir::testing {
namespace {

constexpr const char *doomedSubscription = "t/Subscriptions/s";

bus::Catalog::Access catalogAccessTo(const bus::Endpoint &endpoint)
{
    return {.endpoint = [endpoint] { return Result<bus::Endpoint>(endpoint); }};
}

/// Its counts never leave zero, and a message is published just before each change.
class LaggingCatalog : public servicebus::AtomCatalog
{
public:
    explicit LaggingCatalog(const TestBus &bus)
        : AtomCatalog(catalogAccessTo(bus.endpoint())), m_bus(bus)
    {}

    Result<dialect::EntityStatus> entity(const std::string &path) override
    {
        return AtomCatalog::entity(path).map([](dialect::EntityStatus status) {
            status.counts = {};
            return status;
        });
    }
    Result<> setAvailability(const std::string &path, dialect::Availability availability) override
    {
        testing::send(*m_bus, "t", {Message::withBody("late")});
        return AtomCatalog::setAvailability(path, availability);
    }
    Result<> removeRule(const std::string &subscription, const std::string &name) override
    {
        testing::send(*m_bus, "t", {Message::withBody("late")});
        return AtomCatalog::removeRule(subscription, name);
    }
    Result<> remove(const std::string &path) override
    {
        if (path == doomedSubscription) {
            lost = countsOf(*m_bus, path).active;
            if (refusesRemoval)
                return fail(ErrorKind::Refused, "Not today.");
        }
        return AtomCatalog::remove(path);
    }

    bool refusesRemoval = false;
    std::int64_t lost = -1;

private:
    const TestBus &m_bus;
};

Texts savedBodiesOf(const workspace::Workspace &workspace)
{
    const deadletters::Journal journal = must(deadletters::Journal::open(workspace));
    Texts bodies;
    for (const deadletters::JobRecord &job : must(journal.jobs())) {
        must(journal.restorable(job.id, [&bodies](const deadletters::Item &, Message &copy) {
            bodies.emplace_back(copy.body().bytes);
            return Result<>();
        }));
    }
    std::ranges::sort(bodies);
    return bodies;
}

} // namespace

class EntityChangesTest : public QObject
{
    Q_OBJECT

private slots:
    void aSubscriptionsMessagesAreSavedWhateverTheCountsSay()
    {
        const TestBus bus("[topics.t.subscriptions.s]");
        bury(*bus, doomedSubscription, identified({"dead"}));
        send(*bus, "t", identified({"early"}));
        LaggingCatalog catalog(bus);
        must(entities::deleteEntity(*bus, catalog, doomedSubscription, doomedSubscription, {}));
        QCOMPARE(catalog.lost, 0);
        QCOMPARE(savedBodiesOf(*bus), Texts({"dead", "early", "late"}));
        QVERIFY(failsWith(catalog.entity(doomedSubscription), ErrorKind::NotFound));
    }

    void aSubscriptionThatStaysGetsItsRulesBack()
    {
        const TestBus bus("[topics.t.subscriptions.s]\nfilter = 'a = 1'");
        const workspace::Description before =
            must(workspace::describe(*bus, doomedSubscription, {}));
        LaggingCatalog catalog(bus);
        catalog.refusesRemoval = true;
        WEIR_CONTAINS(problemOf(entities::deleteEntity(*bus, catalog, doomedSubscription,
                                                       doomedSubscription, {})),
                      "was not deleted. Not today.");
        const workspace::Description after =
            must(workspace::describe(*bus, doomedSubscription, {}));
        QVERIFY(after.status.settings == before.status.settings);
        QCOMPARE(after.rules.size(), 1U);
        QCOMPARE(after.rules[0].filter, before.rules.at(0).filter);
    }

    void settingsThatWeirDoesNotKnowGoBackAsTheyCame()
    {
        const std::string unknown =
            "<AuthorizationRules><AuthorizationRule i:type=\"SharedAccessAuthorizationRule\">"
            "<KeyName>a&amp;b</KeyName></AuthorizationRule></AuthorizationRules>"
            "<AutoDeleteOnIdle>P7D</AutoDeleteOnIdle>"
            "<NextYearsSetting xmlns:n=\"urn:next\"><n:Level>3</n:Level></NextYearsSetting>";
        const std::string entry =
            "<entry xmlns=\"http://www.w3.org/2005/Atom\"><title type=\"text\">q</title>"
            "<content type=\"application/xml\"><QueueDescription "
            "xmlns=\"http://schemas.microsoft.com/netservices/2010/10/servicebus/connect\" "
            "xmlns:i=\"http://www.w3.org/2001/XMLSchema-instance\">"
            "<LockDuration>PT1M</LockDuration><MaxDeliveryCount>10</MaxDeliveryCount>"
            + unknown + "<Status>Active</Status></QueueDescription></content></entry>";
        WebServer azure([&entry](const WebServer::Request &) {
            return WebServer::Response{200, entry};
        });
        const TestBus bus("[queues.q]");
        bus::Endpoint endpoint = bus.endpoint();
        endpoint.port = std::uint16_t(QUrl(QString::fromStdString(azure.url())).port());
        servicebus::AtomCatalog catalog(catalogAccessTo(endpoint));

        const dialect::EntitySettings from =
            must(project::withValues(must(catalog.entity("q")).settings, {}));
        must(catalog.update(from, must(project::withValues(from, {{"max_deliveries", "3"}}))));
        const WebServer::Request &update = azure.requests().back();
        WEIR_CONTAINS(update.line, "PUT /q?");
        WEIR_CONTAINS(update.body,
                      "<LockDuration>PT1M</LockDuration><MaxDeliveryCount>3</MaxDeliveryCount>"
                          + unknown + "<Status>Active</Status>");
        WEIR_CONTAINS(update.body, "xmlns:i=\"http://www.w3.org/2001/XMLSchema-instance\"");
    }
};

WEIR_REGISTER_TEST(EntityChangesTest)

} // namespace weir::testing

#include "entity_changes_test.moc"
