#include "core/engine/dedupe/ledger/ledger.h"
#include "core/support/text.h"

#include <QByteArray>

#include <algorithm>
#include <map>
#include <set>

namespace weir::ledger {
namespace {

class JoinedReader : public Reader
{
public:
    JoinedReader(std::vector<std::shared_ptr<Reader>> parts, std::string remark)
        : m_parts(std::move(parts)), m_remark(std::move(remark))
    {}

    Result<std::vector<std::string>> processes() override
    {
        std::set<std::string> all;
        for (const std::shared_ptr<Reader> &part : m_parts) {
            WEIR_ASSIGN(const auto names, part->processes());
            all.insert(names.begin(), names.end());
        }
        return std::vector<std::string>(all.begin(), all.end());
    }

    // Each engine has named its share of the rows without a mark, so those are joined by time.
    Result<std::vector<Arrival>> arrivals(const std::string &process) override
    {
        std::vector<std::pair<Arrival, std::size_t>> shares;
        for (std::size_t part = 0; part < m_parts.size(); ++part) {
            WEIR_ASSIGN(auto own, m_parts[part]->arrivals(process));
            for (std::size_t i = own.size(); i-- > 0;)
                shares.emplace_back(std::move(own[i]), part);
        }
        std::ranges::stable_sort(shares, {}, [](const auto &share) { return share.first.first; });
        m_process = process;
        m_shares.clear();
        std::vector<Arrival> all;
        std::map<std::string, std::size_t> places; // The last unmarked one has the empty name.
        for (const auto &[share, part] : shares) {
            const std::string name = share.isMarked() ? share.id : "";
            if (places.contains(name)
                && (share.isMarked() || all[places[name]].reaches(share.first))) {
                all[places[name]].absorb(share);
            } else {
                places[name] = all.size();
                all.push_back(share);
            }
            m_shares.push_back({part, share.id, all[places[name]].id});
        }
        std::ranges::reverse(all);
        return all;
    }

    // A page ends at "SOURCE/PLACE".
    Result<Page> entries(const Query &query) override
    {
        if (query.after.empty() || m_process != query.process)
            WEIR_TRY(arrivals(query.process));
        const std::vector<Share> sources = sourcesOf(query);
        const std::size_t slash = query.after.find('/');
        std::size_t source = QByteArray::fromStdString(query.after.substr(0, slash)).toUInt();
        Query inner = query;
        inner.after = query.after.substr(slash + 1);
        for (; source < sources.size(); ++source, inner.after.clear()) {
            inner.arrival = sources[source].id;
            WEIR_ASSIGN(Page page, m_parts[sources[source].part]->entries(inner));
            if (page.entries.empty() && page.next.empty())
                continue;
            rename(page.entries, sources[source].part);
            // Each engine that has found the held keys has all of them.
            if (!page.next.empty())
                page.next = fmt::format("{}/{}", source, page.next);
            else if (source + 1 < sources.size() && query.change != Change::Held)
                page.next = fmt::format("{}/", source + 1);
            return page;
        }
        return Page();
    }

    std::string origin() const override
    {
        std::vector<std::string> origins(m_parts.size());
        std::ranges::transform(m_parts, origins.begin(), &Reader::origin);
        return joined(origins, " and ") + m_remark;
    }

private:
    struct Share
    {
        std::size_t part = 0;
        std::string id;
        std::string joinedId;
    };

    std::vector<Share> sourcesOf(const Query &query) const
    {
        std::vector<Share> sources;
        for (std::size_t part = 0; part < m_parts.size(); ++part) {
            if (!query.arrival.starts_with(unmarkedPrefix))
                sources.push_back({part, query.arrival});
        }
        if (sources.empty())
            std::ranges::copy_if(m_shares, std::back_inserter(sources),
                                 [&](const Share &each) { return each.joinedId == query.arrival; });
        return sources;
    }

    void rename(std::vector<Entry> &entries, std::size_t part) const
    {
        std::map<std::string, std::string> names;
        for (const Share &share : m_shares) {
            if (share.part == part && share.id != share.joinedId)
                names[share.id] = share.joinedId;
        }
        for (Entry &entry : entries) {
            if (const auto found = names.find(entry.arrival); found != names.end())
                entry.arrival = found->second;
        }
    }

    std::vector<std::shared_ptr<Reader>> m_parts;
    std::string m_remark;
    std::optional<std::string> m_process;
    std::vector<Share> m_shares; ///< Of that process.
};

} // namespace

std::shared_ptr<Reader> joinedReader(std::vector<std::shared_ptr<Reader>> parts, std::string remark)
{
    if (parts.size() == 1 && remark.empty())
        return parts.front();
    return std::make_shared<JoinedReader>(std::move(parts), std::move(remark));
}

} // namespace weir::ledger
