#pragma once

#include "core/message/message.h"
#include "ui/widgets/card.h"

#include <QMap>

class QPlainTextEdit;

namespace weir::ui {

/// The body of one of many letters, as it is shown.
struct SampleBody
{
    struct Field
    {
        QString pointer;
        QString value; ///< JSON.
    };

    QString text;
    QMap<int, Field> fields; ///< By line, from 0. Empty unless the text is whole JSON.

    /// It may take a while, so call it off the GUI thread.
    static SampleBody of(const Message &letter);
};

/// Shows a sample, in which a click picks a field.
class SampleCard : public Card
{
    Q_OBJECT

public:
    explicit SampleCard(SampleBody sample);

signals:
    void picked(const QString &pointer, const QString &value);

protected:
    bool eventFilter(QObject *object, QEvent *event) override;

private:
    SampleBody m_sample;
    QPlainTextEdit *m_view;
};

} // namespace weir::ui
