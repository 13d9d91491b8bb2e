#pragma once

#include "core/support/result.h"

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <memory>
#include <span>
#include <string_view>
#include <unordered_map>

namespace weir::storage {

struct Format
{
    const char *name; ///< As errors call it: "dedupe state".
    int applicationId;
    int version;
    const char *schema;
    int cacheMegabytes = 8;
    int pageKilobytes = 4; ///< Large pages suit a file that is read and written in long runs.
    /// The statements that lead from version 1 to 2, from 2 to 3, and so on. `schema` stays that of
    /// version 1, so that a new file and a migrated one cannot differ.
    std::span<const char *const> migrations;
};

struct Blob
{
    std::string_view bytes;
};

/// One execution of a prepared statement. Bound text is not copied, so it must outlive the rows.
class Rows
{
public:
    explicit Rows(SQLite::Statement &statement) : m_statement(statement) {}
    Rows(const Rows &) = delete;
    Rows &operator=(const Rows &) = delete;
    ~Rows() { m_statement.tryReset(); }

    bool next() { return m_statement.executeStep(); }
    std::int64_t integer(int column) const { return m_statement.getColumn(column).getInt64(); }
    std::string bytes(int column) const { return m_statement.getColumn(column).getString(); }
    /// Valid until the next row.
    std::string_view view(int column) const
    {
        const SQLite::Column cell = m_statement.getColumn(column);
        return {static_cast<const char *>(cell.getBlob()), std::size_t(cell.getBytes())};
    }

private:
    SQLite::Statement &m_statement;
};

/// A durable SQLite file with a format version. One thread at a time.
///
/// Statements throw; stores run them inside `read` or `write`, which turn that into a Result.
class Database
{
public:
    enum class Durability { Synced, Lazy };
    enum class Check { WholeFile, HeaderOnly };

    /// Creates the file if needed. A newer, foreign or damaged one is refused and not written to.
    static Result<std::unique_ptr<Database>> open(const std::string &path, const Format &format,
                                                  Check check = Check::WholeFile);

    /// `sql` must be a constant: its address finds the prepared statement.
    template<typename... Args>
    Rows query(const char *sql, const Args &...args)
    {
        SQLite::Statement &statement = m_statements.try_emplace(sql, m_database, sql).first->second;
        [[maybe_unused]] int index = 0;
        (bind(statement, ++index, args), ...);
        return Rows(statement);
    }

    /// Returns the number of rows changed.
    template<typename... Args>
    int run(const char *sql, const Args &...args)
    {
        query(sql, args...).next();
        return m_database.getChanges();
    }

    /// The first column of the first row, or 0.
    template<typename... Args>
    std::int64_t integer(const char *sql, const Args &...args)
    {
        Rows rows = query(sql, args...);
        return rows.next() ? rows.integer(0) : 0;
    }

    std::int64_t lastRowId() const { return m_database.getLastInsertRowid(); }

    /// Runs statements; if one fails, the open transaction is rolled back.
    template<typename Function>
    Result<> attempt(Function &&statements)
    {
        try {
            std::forward<Function>(statements)();
            return {};
        } catch (const SQLite::Exception &exception) {
            return abandon(exception);
        }
    }

    template<typename Function>
    Result<> read(Function &&statements)
    {
        return attempt([&] {
            run("BEGIN");
            statements();
            run("COMMIT");
        });
    }

    /// A lazy commit may be lost in a power cut, but only together with all that follows it.
    template<typename Function>
    Result<> write(Function &&statements, Durability durability = Durability::Synced)
    {
        return attempt([&] {
            setDurability(durability);
            run("BEGIN IMMEDIATE");
            statements();
            run("COMMIT");
        });
    }

private:
    Database(const std::string &path, const Format &format);

    Result<> verify(Check check);
    Result<> prepareForUse();
    Result<> migrate();
    void setDurability(Durability durability);
    Failure abandon(const SQLite::Exception &exception);

    static void bind(SQLite::Statement &statement, int index, std::int64_t value);
    static void bind(SQLite::Statement &statement, int index, const std::string &text);
    static void bind(SQLite::Statement &statement, int index, Blob blob);

    Format m_format;
    SQLite::Database m_database;
    std::unordered_map<const char *, SQLite::Statement> m_statements;
    Durability m_durability = Durability::Synced;
};

} // namespace weir::storage
