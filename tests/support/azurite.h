#pragma once

#include "core/engine/dedupe/azure_table/table.h"
#include "tests/support/scratch.h"

#include <QProcess>

namespace weir::testing {

/// Microsoft's emulator of Table Storage on loopback, with an account and a key of its own. While
/// it lives, WEIR_TABLE_CONNECTION leads to it, also in child processes.
class Azurite
{
public:
    Azurite();
    ~Azurite();

    std::uint16_t port() const { return m_port; }
    const std::string &key() const { return m_key; }
    std::string connectionString(std::uint16_t via = 0) const;
    tables::Account account(std::uint16_t via = 0) const;

    /// Makes the table if needed. Each entity has its two keys.
    void insert(const std::string &table, const std::vector<tables::Entity> &entities) const;

private:
    Scratch m_folder;
    std::string m_key;
    std::uint16_t m_port;
    QProcess m_process;
};

} // namespace weir::testing
