#pragma once

#include "tests/support/rabbit.h"
#include "tests/support/test_bus.h"

#include <QObject>

namespace weir::testing {

/// A test whose functions each run on every kind of bus.
class EveryBusTest : public QObject
{
    Q_OBJECT

public:
    /// The bus of the current row. The project must have the queues "in" and "out".
    struct Bus
    {
        std::optional<TestBus> sandbox;
        std::optional<RabbitBus> rabbit;
        std::shared_ptr<const workspace::Workspace> subject; ///< In the row's dialect.
        std::shared_ptr<const workspace::Workspace>
            witness; ///< In the broker's own, which has counts.
        bool hasTransactions = false;

        const bus::Capabilities &can() const;
    };

    std::unique_ptr<Bus> makeBus(const std::string &project);

private slots:
    void initTestCase_data();
    void init();
    void cleanupTestCase() { m_rabbits.clear(); }

private:
    std::map<int, Rabbit> m_rabbits; ///< By version.
};

} // namespace weir::testing
