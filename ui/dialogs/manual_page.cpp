#include "ui/dialogs/manual_page.h"

#include "ui/theme/theme.h"

#include <QFile>
#include <QImage>
#include <QRegularExpression>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTextTable>

// Resources in a static library are linked only if something names them.
static void linkManual()
{
    Q_INIT_RESOURCE(manual);
}

namespace weir::ui {
namespace {

constexpr int manualMargin = 20;

QString markdownAt(const QUrl &page)
{
    QFile file(':' + page.path());
    if (!file.open(QFile::ReadOnly))
        return QObject::tr("`%1` is not part of the manual.").arg(page.fileName());
    const QString text = QString::fromUtf8(file.readAll());
    return page.path().endsWith(".md") ? text : QString("~~~~\n%1\n~~~~\n").arg(text);
}

/// As GitHub names it, since the same links must work there.
QString anchorOfHeading(const QString &heading)
{
    static const QRegularExpression dropped(R"([^\w\- ])",
                                            QRegularExpression::UseUnicodePropertiesOption);
    return heading.toLower().remove(dropped).replace(' ', '-');
}

void styleManualBlock(const QTextBlock &block)
{
    QTextCursor cursor(block);
    QTextBlockFormat format = block.blockFormat();
    const int level = format.headingLevel();
    const auto isCode = [](const QTextBlock &each) {
        return each.isValid() && each.blockFormat().hasProperty(QTextFormat::BlockCodeLanguage);
    };
    if (isCode(block)) { // Each line is a block.
        format.setBackground(color(Ink::Hover));
        format.setNonBreakableLines(false);
        format.setBottomMargin(isCode(block.next()) ? 0 : 10);
    } else if (!cursor.currentTable()) {
        format.setTopMargin(level > 0 ? 18 : 0);
        format.setBottomMargin(block.textList() ? 5 : 10);
    }
    cursor.setBlockFormat(format);
    if (level == 0)
        return;
    QTextCharFormat heading;
    heading.setAnchor(true);
    heading.setAnchorNames({anchorOfHeading(block.text())});
    heading.setFontWeight(QFont::DemiBold);
    heading.setProperty(QTextFormat::FontSizeAdjustment, 4 - level);
    cursor.movePosition(QTextCursor::EndOfBlock, QTextCursor::KeepAnchor);
    cursor.mergeCharFormat(heading);
}

/// The view would scale the picture too, but coarsely.
QTextImageFormat fittedPicture(QTextBrowser &view, const QUrl &url)
{
    constexpr int scrollBarRoom = 20;
    const QImage picture(':' + url.path());
    const int width = std::min(picture.width(), view.width() - 2 * manualMargin - scrollBarRoom);
    QTextImageFormat format;
    format.setName(url.toString());
    if (width <= 0)
        return format;
    format.setWidth(width);
    view.document()->addResource(
        QTextDocument::ImageResource, url,
        picture.scaledToWidth(qRound(width * view.devicePixelRatio()), Qt::SmoothTransformation));
    return format;
}

void styleManualSpans(QTextBrowser &view, const QTextBlock &block, const QUrl &page)
{
    // A copy, since a change of format splits and joins the block's fragments.
    const QList<QTextLayout::FormatRange> spans = block.textFormats();
    for (const QTextLayout::FormatRange &span : spans) {
        QTextCharFormat change;
        if (span.format.isImageFormat())
            change = fittedPicture(view, page.resolved(QUrl(span.format.toImageFormat().name())));
        if (!span.format.anchorHref().isEmpty())
            change.setForeground(color(Ink::Accent));
        if (span.format.hasProperty(QTextFormat::FontFamilies)) { // Only code names a font.
            const QFont code = monospaceFont();
            change.setFontFamilies(code.families());
            change.setProperty(QTextFormat::FontPixelSize, code.pixelSize());
        }
        if (change.propertyCount() == 0)
            continue;
        QTextCursor cursor(block);
        cursor.setPosition(block.position() + span.start);
        cursor.setPosition(cursor.position() + span.length, QTextCursor::KeepAnchor);
        cursor.mergeCharFormat(change);
    }
}

void styleManualTable(QTextTable &table)
{
    QTextTableFormat format = table.format();
    format.setBorder(1);
    format.setBorderCollapse(true);
    format.setBorderStyle(QTextFrameFormat::BorderStyle_Solid);
    format.setBorderBrush(color(Ink::Control));
    format.setCellSpacing(0);
    format.setCellPadding(5);
    format.setBottomMargin(12);
    table.setFormat(format);
}

} // namespace

QUrl manualContents()
{
    return QUrl("qrc:/manual/README.md#manual");
}

void showManualPage(QTextBrowser &view, const QUrl &page)
{
    linkManual();
    view.setMarkdown(markdownAt(page));
    QTextDocument &document = *view.document();
    document.setDocumentMargin(manualMargin);
    QTextCursor edit(&document);
    edit.beginEditBlock();
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        styleManualBlock(block);
        styleManualSpans(view, block, page);
    }
    for (QTextFrame *frame : document.rootFrame()->childFrames()) {
        if (auto *table = qobject_cast<QTextTable *>(frame))
            styleManualTable(*table);
    }
    edit.endEditBlock();
}

} // namespace weir::ui
