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

void DocumentDetails::showEntry(const std::optional<readmodel::Entry> &entry)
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
        m_facts->setText(tr("Select a document to see its content, and why a step failed."));
        return m_body->clear();
    }
    m_facts->setText(
        tr("%1\nLast sent %2").arg(cellText(entry->place.folder), timeText(entry->sent)).trimmed());

    const auto read = [workspace = m_workspace, id = entry->id](const std::stop_token &) {
        const auto body =
            workspace->readModelPath()
                .and_then(readmodel::Reader::open)
                .and_then([id](const readmodel::Reader &reader) { return reader.bodyOf(id); });
        if (!body)
            return qt(body.error().message);
        return *body ? bodyText(**body) : tr("Its content has not been indexed yet.");
    };
    m_task.start(read, [this](const QString &text) {
        if (text != m_body->toPlainText()) // Otherwise each refresh would scroll to the top.
            m_body->setPlainText(text);
    });
}

} // namespace weir::ui
