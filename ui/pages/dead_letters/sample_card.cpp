#include "ui/pages/dead_letters/sample_card.h"

#include "core/message/bodies/content.h"
#include "core/support/json/pointer.h"
#include "ui/browser/cells.h"
#include "ui/models/message_text.h"
#include "ui/widgets/body_view.h"
#include "ui/widgets/parts.h"

#include <QMouseEvent>

#include <algorithm>

namespace weir::ui {

SampleBody SampleBody::of(const Message &letter)
{
    SampleBody sample{bodyText(bodies::Content::of(letter).bytes)};
    const std::string text = sample.text.toStdString();
    for (const QString &pointer : fieldsOf(json::parse(text).value_or(json::Node()))) {
        const json::Pointer steps =
            json::parsePointer(pointer.toStdString()).value_or(json::Pointer());
        if (const std::optional<std::string_view> value = json::spellingAt(text, steps))
            sample.fields.insert(int(std::count(text.data(), value->data(), '\n')),
                                 {pointer, QString::fromUtf8(*value)});
    }
    return sample;
}

SampleCard::SampleCard(SampleBody sample)
    : Card(tr("One of the bodies")), m_sample(std::move(sample)),
      m_view(makeBodyView(tr("Sample body")))
{
    m_view->setPlainText(m_sample.text);
    m_view->setPlaceholderText(tr("There is no body to show."));
    addContent(m_view);
    if (m_sample.fields.empty())
        return;
    addAside(makeLabel("muted", tr("Click a field to set it")));
    m_view->viewport()->setCursor(Qt::PointingHandCursor);
    m_view->viewport()->installEventFilter(this);
}

bool SampleCard::eventFilter(QObject *object, QEvent *event)
{
    // Dragging selects text to copy, and picks nothing.
    if (event->type() == QEvent::MouseButtonRelease && !m_view->textCursor().hasSelection()) {
        const auto *release = static_cast<const QMouseEvent *>(event);
        const auto field = m_sample.fields.constFind(
            m_view->cursorForPosition(release->position().toPoint()).blockNumber());
        if (release->button() == Qt::LeftButton && field != m_sample.fields.constEnd())
            emit picked(field->pointer, field->value);
    }
    return Card::eventFilter(object, event);
}

} // namespace weir::ui
