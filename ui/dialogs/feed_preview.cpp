#include "ui/dialogs/feed_preview.h"

#include "core/support/json/node.h"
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

QString suggestDestination(const QString &path, const project::Project &project)
{
    for (const project::ConsumerSettings &consumer : project.consumers) {
        const std::string entity = dialect::topLevelEntity(consumer.from);
        if (entity != consumer.from && QFileInfo(path).isDir())
            return qt(entity);
    }
    const std::vector<std::string> inputs = project.stageInputs();
    return inputs.empty() ? QString() : qt(dialect::topLevelEntity(inputs.front()));
}

QString suggestProcess(const QString &path, const QStringList &known)
{
    // The same feed has another date, number or weekday in its name each day.
    static const QRegularExpression separator(R"([-_. ]+)");
    static const QRegularExpression dated(
        R"(^(day|week|v)?\d+$|^(mon|tues|wednes|thurs|fri|satur|sun)day$)",
        QRegularExpression::CaseInsensitiveOption);
    QStringList words = QFileInfo(path).completeBaseName().split(separator, Qt::SkipEmptyParts);
    words.removeIf([](const QString &word) { return word.contains(dated); });
    const QString name = words.join('-');
    for (const QString &process : known) {
        if (process.compare(name, Qt::CaseInsensitive) == 0)
            return process;
    }
    return name.left(1).toUpper() + name.mid(1);
}

qsizetype suggestKey(const QStringList &fields)
{
    static const QRegularExpression usual("id|key|primary_?key",
                                          QRegularExpression::CaseInsensitiveOption);
    return std::max<qsizetype>(fields.indexOf(usual), 0);
}

} // namespace weir::ui
