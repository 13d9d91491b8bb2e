#include "tests/fuzz/targets.h"
#include "tests/support/testing.h"

namespace weir::testing {

/// Each target on its seeds. It aborts if one of its properties does not hold, and the sanitizers
/// watch the rest.
class SeedsTest : public QObject
{
    Q_OBJECT

private slots:
    void cleanupTestCase() { fuzz::stopListener(); }

    void noInputBreaksItsTarget()
    {
        for (const auto &[name, target] : fuzz::targets()) {
            QVERIFY(!target.seeds.empty());
            for (const std::string &seed : target.seeds)
                target.run(seed);
        }
    }
};

WEIR_REGISTER_TEST(SeedsTest)

} // namespace weir::testing

#include "seeds_test.moc"
