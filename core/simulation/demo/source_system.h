#pragma once

#include "core/message/message.h"
#include "core/support/json/node.h"

#include <QRandomGenerator>

namespace weir::demo {

/// A made-up table that exports its rows in turn, and changes a share of them as it goes.
class SourceSystem
{
public:
    struct Column
    {
        const char *name;
        std::vector<const char *> choices; ///< Without any, it holds a number.
        int largest = 0;
        bool isFixed = false;
    };

    SourceSystem(std::string process, const std::string &keyPrefix, int rows, double changeShare,
                 std::vector<Column> columns);

    static std::vector<SourceSystem> all();

    std::size_t rowCount() const { return m_rows.size(); }
    Message next();

private:
    json::Node valueFor(const Column &column);

    std::string m_process;
    double m_changeShare;
    std::vector<Column> m_columns;
    std::vector<json::Node> m_rows;
    std::size_t m_exported = 0;
    std::string m_feedId; ///< Each round is a feed.
    QRandomGenerator m_random;
};

} // namespace weir::demo
