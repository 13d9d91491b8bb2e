#include "ui/live/letter_browser.h"
#include "core/project/workspace/workspace.h"

namespace weir::ui {

using deadletters::Cache;
using deadletters::Listing;

LetterBrowser::LetterBrowser(std::shared_ptr<const workspace::Workspace> workspace, bool areActive)
    : m_source{std::move(workspace), {}, areActive}, m_listing(std::make_shared<Listing>()),
      m_seen(std::make_shared<std::atomic<std::int64_t>>())
{
    m_follower.setInterval(Milliseconds(50));
    m_follower.callOnTimeout(this, &LetterBrowser::follow);
}

void LetterBrowser::open(const dialect::Address &queue)
{
    m_source.queue = queue;
    m_listing = std::make_shared<Listing>();
    m_scan.abandon();
    m_problem.reset();
    scansUnasked() ? scan() : list();
    emit listed();
}

bool LetterBrowser::scansUnasked() const
{
    return m_source.workspace->capabilities().safePeek;
}

void LetterBrowser::scan()
{
    if (!isOpen())
        return;
    m_problem.reset();
    m_seen = std::make_shared<std::atomic<std::int64_t>>();
    m_scan.start(
        [source = m_source, seen = m_seen](const std::stop_token &stop) {
            return source.cache().and_then([&](const Cache &cache) {
                return cache.scan([&seen](std::int64_t count) { *seen = count; }, stop);
            });
        },
        [this](const Result<> &outcome) {
            if (!outcome && outcome.error().kind != ErrorKind::Cancelled)
                m_problem = outcome.error();
            m_follower.stop();
            list();
            emit scanEnded();
        });
    m_follower.start();
    list();
}

void LetterBrowser::setQuery(deadletters::Query query)
{
    m_query = std::move(query);
    if (isOpen())
        list();
}

void LetterBrowser::list()
{
    m_seenWhenListed = seen();
    m_list.start(
        [source = m_source, query = m_query](const std::stop_token &stop) {
            return source.cache()
                .and_then([&](const Cache &cache) { return cache.list(query, stop); })
                .map([](Listing &&listing) {
                    return std::make_shared<Listing>(std::move(listing));
                });
        },
        [this, start = SteadyClock::now()](const Result<std::shared_ptr<Listing>> &listing) {
            // Following a long scan must not take much from it.
            m_nextList = SteadyClock::now() + 5 * (SteadyClock::now() - start);
            m_refusal.reset();
            if (listing) {
                m_listing = *listing;
            } else if (listing.error().kind == ErrorKind::BadInput) {
                m_refusal = listing.error();
            } else {
                m_problem = listing.error();
            }
            emit listed();
        });
    emit progressed();
}

void LetterBrowser::follow()
{
    if (seen() != m_seenWhenListed && !isListing()
        && (m_listing->cached == 0 || SteadyClock::now() >= m_nextList))
        list();
    emit progressed();
}

} // namespace weir::ui
