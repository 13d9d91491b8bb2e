#include "core/simulation/demo/source_system.h"

#include "core/engine/dedupe/feed_mark.h"
#include "core/operations/feeds/keyed_message.h"
#include "core/support/digest.h"
#include "core/support/text.h"

namespace weir::demo {

SourceSystem::SourceSystem(std::string process, const std::string &keyPrefix, int rows,
                           double changeShare, std::vector<Column> columns)
    : m_process(std::move(process)), m_changeShare(changeShare), m_columns(std::move(columns)),
      m_random(quint32(rows))
{
    for (int number = 1; number <= rows; ++number) {
        json::Node &row = m_rows.emplace_back(json::Node::object());
        row.add("id", fmt::format("{}-{:04}", keyPrefix, number));
        for (const Column &column : m_columns)
            row.add(column.name, valueFor(column));
    }
}

std::vector<SourceSystem> SourceSystem::all()
{
    const std::vector<const char *> ports = {"Antwerp",  "Gdańsk",    "Hamburg",
                                             "Le Havre", "Rotterdam", "Valencia"};
    return {{"Policies",
             "POL",
             600,
             0.04,
             {{"line", {"cargo", "liability", "motor", "property"}, 0, true},
              {"status", {"active", "lapsed", "renewal due", "under review"}},
              {"premium", {}, 9000},
              {"deductible", {}, 2000}}},
            {"Products",
             "SKU",
             400,
             0.10,
             {{"name",
               {"Ball valve", "Flow meter", "Gate seal", "Level sensor", "Trash rack"},
               0,
               true},
              {"price", {}, 900},
              {"stock", {}, 500},
              {"warehouse", ports}}},
            {"Shipments",
             "SHP",
             250,
             0.27,
             {{"origin", ports, 0, true},
              {"position", ports},
              {"status", {"booked", "loaded", "at sea", "in customs", "delivered"}},
              {"daysLeft", {}, 30}}}};
}

Message SourceSystem::next()
{
    const std::size_t place = m_exported++ % m_rows.size();
    json::Node &row = m_rows[place];
    if (m_random.generateDouble() < m_changeShare) {
        std::size_t index = 0;
        do
            index = m_random.bounded(quint32(m_columns.size()));
        while (m_columns[index].isFixed);
        row.children[index + 1].text = valueFor(m_columns[index]).text;
    }
    Message message =
        feeds::keyedMessage({m_process, row.children.front().text}, json::compact(row));
    if (place == 0)
        m_feedId = toHex(randomBytes(8));
    const dedupe::FeedMark mark{.id = m_feedId,
                                .size = place + 1 == m_rows.size() ? std::ssize(m_rows) : 0,
                                .sender = place == 0 ? "export@" + caseFolded(m_process) : "",
                                .keyFields = place == 0 ? "id" : ""};
    mark.writeTo(message);
    return message;
}

json::Node SourceSystem::valueFor(const Column &column)
{
    if (column.choices.empty())
        return json::Node::integer(m_random.bounded(1, column.largest));
    return json::Node::string(column.choices[m_random.bounded(quint32(column.choices.size()))]);
}

} // namespace weir::demo
