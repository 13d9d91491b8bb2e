#include "ui/widgets/body_view.h"

#include "ui/theme/theme.h"
#include "ui/widgets/parts.h"

#include <QRegularExpression>
#include <QSyntaxHighlighter>

#include <array>
#include <utility>

namespace weir::ui {
namespace {

class BodyHighlighter : public QSyntaxHighlighter
{
public:
    explicit BodyHighlighter(QPlainTextEdit *view) : QSyntaxHighlighter(view->document())
    {
        view->installEventFilter(this);
    }

private:
    bool eventFilter(QObject *, QEvent *event) override
    {
        if ((event->type() == QEvent::PaletteChange || event->type() == QEvent::StyleChange)
            && std::exchange(m_isDark, isDark()) != isDark())
            rehighlight();
        return false;
    }

    void highlightBlock(const QString &line) override
    {
        // Laying out a line takes time for each change of colour in it.
        constexpr int mostOfLine = 2000;
        constexpr int mostOfBody = 32 << 10;
        // The groups are names, texts, other values and remarks.
        static const QRegularExpression jsonTokens(
            R"re(("(?:[^"\\]++|\\.)*+"(?=\s*:))|("(?:[^"\\]++|\\.)*+"?))re"
            R"re(|(-?\b\d[\d.eE+-]*+|\b(?:true|false|null)\b))re");
        static const QRegularExpression xmlTokens(
            R"re((</?[\w:.-]++|/?>)|((?<==)(?:"[^"]*+"|'[^']*+')))re"
            R"re(|((?<=\s)[\w:.-]++(?==["']))|(<!--.*?(?:-->|$)|<\?.*?(?:\?>|$)))re");

        int start = 0;
        while (start < 100 && document()->characterAt(start).isSpace())
            ++start;
        const QChar first = document()->characterAt(start);
        if (currentBlock().position() > mostOfBody || !QStringView(u"{[<").contains(first))
            return;
        const std::array inks{color(Ink::Accent), categoryColor(0), color(Ink::Warning),
                              color(Ink::Muted)};
        const QString part = line.left(mostOfLine);
        for (auto tokens = (first == u'<' ? xmlTokens : jsonTokens).globalMatch(part);
             tokens.hasNext();) {
            const QRegularExpressionMatch token = tokens.next();
            setFormat(int(token.capturedStart()), int(token.capturedLength()),
                      inks.at(std::size_t(token.lastCapturedIndex() - 1)));
        }
    }

    bool m_isDark = isDark();
};

} // namespace

QPlainTextEdit *makeBodyView(const QString &accessibleName)
{
    QPlainTextEdit *view = makeCodeView(accessibleName);
    new BodyHighlighter(view);
    return view;
}

} // namespace weir::ui
