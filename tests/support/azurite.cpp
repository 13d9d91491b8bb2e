#include "tests/support/azurite.h"

#include "core/support/digest.h"
#include "core/support/text.h"
#include "tests/support/program.h"
#include "tests/support/testing.h"

namespace weir::testing {

Azurite::Azurite() : m_key(toBase64(randomBytes(64))), m_port(freePort())
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("AZURITE_ACCOUNTS", QString::fromStdString("weirtest:" + m_key));
    m_process.setProcessEnvironment(environment);
    m_process.setWorkingDirectory(QString::fromStdString(m_folder.path()));
    m_process.setProcessChannelMode(QProcess::MergedChannels);
    const QString script = WEIR_SOURCE "/build/interop/node_modules/.bin/azurite-table";
    startOnLinux(m_process, "node",
                 {script, "--disableTelemetry", "--inMemoryPersistence", "--silent", "--tableHost",
                  "127.0.0.1", "--tablePort", QString::number(m_port)});
    for (QString said; !said.contains("successfully");) {
        if (!m_process.waitForReadyRead(90'000))
            giveUp("Azurite did not start; tests/run installs it. " + said.toStdString());
        said += m_process.readAll();
    }
    qputenv("WEIR_TABLE_CONNECTION", QByteArray::fromStdString(connectionString()));
}

Azurite::~Azurite()
{
    qunsetenv("WEIR_TABLE_CONNECTION");
    m_process.kill();
    m_process.waitForFinished();
}

std::string Azurite::connectionString(std::uint16_t via) const
{
    return fmt::format(
        "AccountName=weirtest;AccountKey={};TableEndpoint=http://127.0.0.1:{}/weirtest", m_key,
        via != 0 ? via : m_port);
}

tables::Account Azurite::account(std::uint16_t via) const
{
    return must(tables::Account::parse(connectionString(via)));
}

void Azurite::insert(const std::string &table, const std::vector<tables::Entity> &entities) const
{
    tables::Table target(account(), table, {});
    must(target.create());
    std::vector<tables::Transaction> transactions;
    std::string partition;
    for (const tables::Entity &entity : entities) {
        const tables::Write write{{}, json::compact(entity)};
        if (std::exchange(partition, entity["PartitionKey"].text) != entity["PartitionKey"].text
            || !transactions.back().hasRoomFor(write))
            transactions.emplace_back();
        transactions.back().add(write);
    }
    for (const std::vector<std::string> &etags : must(target.submit(transactions))) {
        if (etags.empty())
            giveUp("an entity exists already");
    }
}

} // namespace weir::testing
