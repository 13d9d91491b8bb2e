#include "ui/pages/documents/document_details.h"

#include "ui/models/message_text.h"
#include "ui/theme/figures.h"
#include "ui/widgets/body_view.h"
#include "ui/widgets/parts.h"

#include <QLabel>

namespace weir::ui {

DocumentDetails::DocumentDetails(std::shared_ptr<const workspace::Workspace> workspace)
    : Card({}), m_workspace(std::move(workspace)), m_facts(makeShrinkingLabel("muted")),
      m_problems(makeBanner("problem")), m_excerpt(makeBanner("notice")),
      m_body(makeBodyView(tr("Content")))
{
    m_facts->setWordWrap(true);
    addContent(m_facts, 0);
    for (QLabel *banner : {m_problems, m_excerpt}) {
        banner->setMinimumWidth(1); // A long word must not widen the pane.
        addContent(banner, 0);
    }
    addContent(m_body);
    showEntry({});
}

void DocumentDetails::showEntry(const std::optional<readmodel::Entry> &entry,
                                const readmodel::Holders &holders)
{
    QStringList problems;
    for (const readmodel::Step &step : entry ? entry->steps : std::vector<readmodel::Step>()) {
        if (!step.detail.empty())
            problems << tr("%1 – %2").arg(qt(step.consumer), cellText(step.detail));
    }
    setBanner(m_problems, problems.join('\n'));
    setBanner(m_excerpt, entry ? cellText(entry->excerpt) : QString());
    setHeading(entry ? cellText(entry->place.name) : tr("Nothing selected"));
    if (!entry) {
        m_task.abandon();
        m_askedVersion.clear();
        m_facts->setText(tr("Select a document to see its content, and why a step failed."));
        return m_body->clear();
    }
    m_facts->setText(
        tr("%1\nLast sent %2").arg(cellText(entry->place.folder), timeText(entry->sent)).trimmed());

    const bool asks = !holders.engines.empty();
    const std::string version = asks ? fmt::format("{} {} {}", entry->place.path(),
                                                   toUnixMs(entry->sent), entry->steps.size())
                                     : "";
    if (std::exchange(m_askedVersion, version) == version && asks)
        return;
    if (asks)
        m_body->setPlainText(tr("Asking the engine…"));
    const auto read = [workspace = m_workspace, place = entry->place,
                       holders](const std::stop_token &stop) {
        using readmodel::Reader;
        const auto body =
            holders.engines.empty()
                ? workspace->readModelPath()
                      .and_then(Reader::open)
                      .and_then([&place](const Reader &reader) { return reader.bodyOf(place); })
                : readmodel::JointReader(*workspace, holders, stop).bodyOf(place);
        return body.map([](const std::optional<readmodel::Body> &found) {
            return found ? bodyText(found->bytes) : tr("Its content has not been indexed yet.");
        });
    };
    m_task.start(read, [this](const Result<QString> &result) {
        if (!result)
            m_askedVersion.clear();
        const QString text = result ? *result : qt(result.error().message);
        if (text != m_body->toPlainText()) // Otherwise each refresh would scroll to the top.
            m_body->setPlainText(text);
    });
}

} // namespace weir::ui
