#include "tests/fuzz/targets.h"
#include "tests/support/desk.h"
#include "tests/support/testing.h"

#include <QDir>

namespace weir::testing {

/// Each target on its seeds, and on the inputs in findings/ that once broke it. A target aborts if
/// one of its properties does not hold, and the sanitizers watch the rest.
class FindingsTest : public QObject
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
        const QDir findings(QString::fromStdString(inSource("tests/fuzz/findings")));
        for (const QString &name : findings.entryList(QDir::Files)) {
            qInfo() << name;
            QFile file(findings.filePath(name));
            QVERIFY(file.open(QFile::ReadOnly));
            fuzz::targets()
                .at(name.section('-', 0, 0).toStdString())
                .run(file.readAll().toStdString());
        }
    }
};

WEIR_REGISTER_TEST(FindingsTest)

} // namespace weir::testing

#include "findings_test.moc"
