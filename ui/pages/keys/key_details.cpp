#include "ui/pages/keys/key_details.h"

#include "core/engine/dedupe/comparison.h"
#include "ui/models/message_text.h"
#include "ui/theme/figures.h"
#include "ui/widgets/body_view.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QHeaderView>
#include <QPushButton>

namespace weir::ui {

KeyDetails::KeyDetails()
    : Card({}), m_facts(makeParagraph("muted")),
      m_differences(new Table(tr("What changed"), &m_differenceModel)),
      m_body(makeBodyView(tr("Last content"))),
      m_forget(makeButton(tr("Forget key…"), "danger", "forgetKey"))
{
    m_differences->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    m_differences->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    addAside(m_forget);
    addContent(m_facts, 0);
    addContent(m_differences, 1);
    addContent(makeLabel("heading", tr("Last content")), 0);
    addContent(m_body, 1);
    connect(m_forget, &QPushButton::clicked, this, [this] { emit forgetWanted(m_key); });
    showNothing();
}

void KeyDetails::showKey(const KeyLookup &lookup, const dedupe::Key &key)
{
    m_key = key;
    setHeading(cellText(key.process) + "  ›  " + cellText(key.id));
    m_forget->setEnabled(true);
    if (!lookup.crew.engines.empty()) // The last key's content must not stand for this one's.
        showContent({.whyNoDifferences = tr("Reading…")});
    m_task.start([lookup, key](const std::stop_token &stop) { return read(lookup, key, stop); },
                 [this](const Result<Content> &content) {
                     showContent(content ? *content : Content{qt(content.error().message)});
                 });
}

void KeyDetails::showNothing()
{
    m_task.abandon();
    setHeading(tr("No key selected"));
    m_forget->setEnabled(false);
    showContent(
        {.whyNoDifferences = tr("Select a key to see its last content and what changed in it.")});
}

Result<KeyDetails::Content> KeyDetails::read(const KeyLookup &lookup, const dedupe::Key &key,
                                             const std::stop_token &stop)
{
    WEIR_ASSIGN(const keys::KeyAccess state, lookup.open(stop));
    const dedupe::KeyBrowser &browser = state.browser;
    WEIR_ASSIGN(const std::optional<dedupe::KeyRecord> record, browser.find(key));
    if (!record)
        return Content{tr("This key has been forgotten.")};
    WEIR_ASSIGN(const std::optional<dedupe::KeptContent> kept, browser.contentOf(*record));

    Content content{record->wasSeen() ? tr("Last seen %1.").arg(timeText(record->lastSeen))
                                      : tr("Not seen since its import.")};
    if (record->isDeleted())
        content.facts = tr("Deleted %1.").arg(timeText(record->lastSeen));
    if (kept)
        content.facts += tr(" Last changed %1.").arg(timeText(kept->changed));
    if (!record->confirmed && !record->isDeleted())
        content.facts +=
            tr(" Its forwarding is not confirmed, so its next message goes out as changed.");
    if (!kept) {
        content.whyNoDifferences =
            tr("Its content was not kept. With keep_bodies = true the next change is.");
        return content;
    }
    content.body = bodyText(kept->body);
    if (kept->previous) {
        const auto differences =
            dedupe::Comparison(state.settings).differences(*kept->previous, kept->body);
        content.differences = differences ? differenceRows(*differences)
                                          : differenceRows(*kept->previous, kept->body);
    }
    content.whyNoDifferences = kept->previous ? tr("No value differs from the content before.")
                                              : tr("It has not changed since it was first seen.");
    return content;
}

void KeyDetails::showContent(const Content &content)
{
    setBanner(m_facts, content.facts);
    m_differenceModel.setTable({tr("What changed"), tr("Before"), tr("After")},
                               content.differences);
    m_differences->setEmptyText(content.whyNoDifferences);
    m_body->setPlainText(content.body);
}

} // namespace weir::ui
