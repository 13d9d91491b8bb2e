#include "ui/dialogs/feed_preview.h"

#include "core/json/node.h"
#include "ui/theme/figures.h"

#include <QFileInfo>
#include <QRegularExpression>

namespace weir::ui {

void showPreview(const feeds::CheckedFeed &checked, TextTableModel &table)
{
    constexpr qsizetype maxColumns = 40;
    QStringList headings;
    QList<QStringList> rows;
    for (const Message &message : checked.sample) {
        const std::string body = message.body().bytes;
        if (checked.feed.keyField.empty()) {
            headings = {QObject::tr("File"), QObject::tr("Size"), QObject::tr("Content")};
            rows.append({cellText(checked.files[rows.size()].name),
                         countText(std::ssize(body), "byte"), cellText(body)});
            continue;
        }
        QStringList &row = rows.emplace_back();
        const json::Node record = json::parse(body).value_or(json::Node());
        for (const json::Node &member : record.children) {
            const QString name = cellText(member.name);
            if (!headings.contains(name) && headings.size() < maxColumns)
                headings << name;
            row.resize(headings.size());
            if (const qsizetype column = headings.indexOf(name); column >= 0)
                row[column] = cellText(member.isContainer() ? json::compact(member) : member.text);
        }
    }
    table.setTable(headings, rows);
}

QString suggestProcess(const QString &path)
{
    // The same feed has another date or number in its name each day.
    static const QRegularExpression dated(R"([-_ .]*((?<![a-z])day)?[-_ ]*\d.*$)",
                                          QRegularExpression::CaseInsensitiveOption);
    const QString name = QFileInfo(path).baseName().remove(dated);
    return name.left(1).toUpper() + name.mid(1);
}

qsizetype suggestKey(const QStringList &fields)
{
    static const QRegularExpression usual("id|key|primary_?key",
                                          QRegularExpression::CaseInsensitiveOption);
    return std::max<qsizetype>(fields.indexOf(usual), 0);
}

} // namespace weir::ui
