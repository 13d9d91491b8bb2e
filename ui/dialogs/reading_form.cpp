#include "ui/dialogs/reading_form.h"

#include "core/operations/feeds/field_survey.h"
#include "core/operations/feeds/key_change.h"
#include "core/support/files/workbook.h"
#include "ui/dialogs/key_choice.h"
#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"

#include <QComboBox>
#include <QFileInfo>
#include <QRegularExpression>

namespace weir::ui {
namespace {

constexpr const char *tableEndings = "csv|tsv|psv|txt";
constexpr const char *jsonEndings = "json|jsonl|ndjson";

/// Also if the file is packed.
bool hasEnding(const QString &path, const QString &endings)
{
    return path.contains(QRegularExpression(QString(R"(\.(%1)(\.(gz|xz|zip))?$)").arg(endings),
                                            QRegularExpression::CaseInsensitiveOption));
}

bool isNamedLikeRecords(const QString &path)
{
    return hasEnding(path, QString("%1|%2|xlsx|gz|xz|zip").arg(tableEndings, jsonEndings));
}

void selectOrAdd(QComboBox *list, const std::string &value)
{
    const QString data = QString::fromStdString(value);
    if (!data.isEmpty() && list->findData(data) < 0)
        list->addItem(cellText(value), data);
    list->setCurrentIndex(std::max(list->findData(data), 0));
}

/// The key as `fields` spell it; empty if one of its parts is not among them.
std::vector<std::string> keyAmong(const std::vector<std::string> &fields,
                                  const std::vector<std::string> &key)
{
    std::vector<std::string> parts;
    for (const std::string &part : key) {
        auto found = std::ranges::find(fields, part);
        if (found == fields.end())
            found = std::ranges::find_if(fields, [&](const std::string &field) {
                return feeds::isSameKey({field}, {part});
            });
        if (found == fields.end())
            return {};
        parts.push_back(*found);
    }
    return parts;
}

/// Of the first twenty, the one with the most records. Empty if there is no choice.
std::string fullestSheet(const std::string &file, const std::vector<std::string> &sheets,
                         const std::stop_token &stop)
{
    if (sheets.size() < 2)
        return {};
    const auto recordsIn = [&](const std::string &sheet) {
        const auto survey = feeds::surveyFields(file, {.sheet = sheet}, stop);
        return survey ? survey->records : 0;
    };
    if (recordsIn({}) > 0) // All the others are hidden.
        return sheets.front();
    std::vector<std::size_t> records(std::min<std::size_t>(sheets.size(), 20));
    for (std::size_t i = 0; i < records.size(); ++i)
        records[i] = recordsIn(sheets[i]);
    return sheets[std::ranges::max_element(records) - records.begin()];
}

} // namespace

struct ReadingForm::Findings
{
    files::RecordOptions settings;
    bool isWholeFiles = false;
    std::vector<std::string> sheets;
    Result<feeds::Proposal> proposal;
};

QStringList feedFilters()
{
    return {ReadingForm::tr(
                "Feeds (*.csv *.tsv *.psv *.txt *.json *.jsonl *.ndjson *.xlsx *.gz *.xz *.zip)"),
            ReadingForm::tr("All files (*)")};
}

QWidget *captioned(const QString &name, QWidget *field)
{
    field->setAccessibleName(name);
    return holderOf(makeColumn({makeLabel("muted", name), field}, {.spacing = 4}));
}

ReadingForm::ReadingForm(QString path, bool offersWholeFiles, const QList<QWidget *> &leading)
    : m_path(std::move(path)), m_offersWholeFiles(offersWholeFiles),
      m_key(new KeyChoice(offersWholeFiles)), m_whyKey(makeShrinkingLabel("muted")),
      m_encoding(new QComboBox), m_separator(new QComboBox), m_sheet(new QComboBox),
      m_records(new QLineEdit)
{
    m_whyKey->setObjectName("whyKey");
    m_whyKey->setWordWrap(true);
    m_encoding->addItem(tr("Unicode"));
    for (const char *name : {"windows-1252", "windows-1250", "windows-1251", "windows-1253",
                             "windows-1254", "iso-8859-1", "iso-8859-15", "macintosh", "ibm850",
                             "shift_jis", "gb18030", "big5", "euc-kr", "utf-16le"})
        m_encoding->addItem(name, name);
    m_separator->addItem(tr("Automatic"));
    const QList<std::pair<QString, QString>> separators = {
        {tr("Comma"), ","}, {tr("Semicolon"), ";"}, {tr("Tab"), "\t"},   {tr("Bar |"), "|"},
        {tr("Colon"), ":"}, {tr("Tilde ~"), "~"},   {tr("Caret ^"), "^"}};
    for (const auto &[name, separator] : separators)
        m_separator->addItem(name, separator);
    m_records->setPlaceholderText(tr("Automatic, or such as /items"));

    // The settings stand under the leading fields, the reason under the key.
    QGridLayout *grid = makeGrid(this, noMargins, 12, 10);
    QBoxLayout *first = makeRow({}, {.spacing = 12});
    for (QWidget *field : leading)
        first->addWidget(field, 1);
    QBoxLayout *second = makeRow({{captioned(tr("Sheet"), m_sheet), 1},
                                  {captioned(tr("Encoding"), m_encoding), 1},
                                  {captioned(tr("Separator"), m_separator), 1},
                                  {captioned(tr("Records at"), m_records), 1}},
                                 {.spacing = 12});
    grid->addLayout(first, 0, 0);
    grid->addWidget(captioned(tr("Key"), m_key), 0, 1);
    grid->addLayout(second, 1, 0);
    grid->addWidget(m_whyKey, 1, 1);
    grid->setColumnStretch(0, 1);
    grid->setColumnStretch(1, 1);
    m_whyKey->setAlignment(Qt::AlignTop);
    m_sheet->parentWidget()->hide();
    m_separator->parentWidget()->setVisible(!hasEnding(m_path, jsonEndings));
    m_records->parentWidget()->setVisible(!hasEnding(m_path, tableEndings));

    for (QComboBox *list : {m_encoding, m_separator, m_sheet}) {
        list->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        connect(list, &QComboBox::activated, this, [this] { look(options(), false); });
    }
    connect(m_records, &QLineEdit::editingFinished, this, [this] { look(options(), false); });
    connect(m_key, &KeyChoice::changed, this, [this] {
        explainKey();
        emit changed();
    });
}

void ReadingForm::read(const files::RecordOptions &preset)
{
    m_presetKey = preset.keyFields;
    look(preset, true);
}

files::RecordOptions ReadingForm::options() const
{
    return {.keyFields = m_key->chosen(),
            .encoding = m_encoding->currentData().toString().toStdString(),
            .separator = m_separator->currentData().toString().toStdString(),
            .records = m_records->text().trimmed().toStdString(),
            .sheet = m_sheet->currentData().toString().toStdString()};
}

bool ReadingForm::isWholeFiles() const
{
    return m_key->isWholeFiles();
}

void ReadingForm::look(const files::RecordOptions &wanted, bool isPreset)
{
    Findings start{wanted};
    // What was merely proposed is proposed anew.
    if (!isPreset && (!m_proposal || wanted.keyFields == m_proposal->keyFields))
        start.settings.keyFields = m_presetKey;
    const auto work = [start, isPreset, path = m_path,
                       mayBeWhole = m_offersWholeFiles](const std::stop_token &stop) {
        Findings found = start;
        found.isWholeFiles =
            mayBeWhole && (QFileInfo(path).isDir() || (isPreset && !isNamedLikeRecords(path)));
        if (found.isWholeFiles)
            return found;
        const std::string file = path.toStdString();
        found.sheets = files::sheetNames(file).value_or(std::vector<std::string>());
        if (std::ranges::count(found.sheets, found.settings.sheet) == 0)
            found.settings.sheet = fullestSheet(file, found.sheets, stop);
        const files::RecordOptions plain{.keyFields = start.settings.keyFields,
                                         .sheet = found.settings.sheet};
        found.proposal = feeds::propose(file, found.settings, stop);
        if (!found.proposal && isPreset && found.settings != plain) {
            found.settings = plain;
            found.proposal = feeds::propose(file, plain, stop);
        }
        return found;
    };
    m_task.start(work, [this, isPreset](const Findings &findings) {
        m_sheet->clear();
        // A lone sheet goes without its name, which may have the day in it.
        for (const std::string &sheet : findings.sheets)
            m_sheet->addItem(cellText(sheet), findings.sheets.size() == 1
                                                  ? QString()
                                                  : QString::fromStdString(sheet));
        m_sheet->setCurrentIndex(
            std::max(m_sheet->findData(QString::fromStdString(findings.settings.sheet)), 0));
        if (isPreset)
            showSettings(findings.settings);
        showFindings(findings);
    });
    m_proposal.reset();
    m_problem.clear();
    m_whyKey->setText(tr("Reading the file…"));
    emit changed();
}

void ReadingForm::showSettings(const files::RecordOptions &settings)
{
    selectOrAdd(m_encoding, settings.encoding);
    selectOrAdd(m_separator, settings.separator);
    m_records->setText(QString::fromStdString(settings.records));
}

void ReadingForm::showFindings(const Findings &findings)
{
    if (findings.proposal && m_records->text().isEmpty())
        m_records->setText(QString::fromStdString(findings.proposal->records));
    const bool isWorkbook = !findings.sheets.empty();
    const files::RecordOptions settings = options();
    m_sheet->parentWidget()->setVisible(isWorkbook);
    m_encoding->parentWidget()->setVisible(!isWorkbook);
    m_separator->parentWidget()->setVisible(!settings.separator.empty()
                                            || (!isWorkbook && !hasEnding(m_path, jsonEndings)));
    m_records->parentWidget()->setVisible(!settings.records.empty()
                                          || (!isWorkbook && !hasEnding(m_path, tableEndings)));

    m_problem = problemText(findings.proposal);
    std::vector<std::string> fields;
    std::vector<std::string> key;
    if (findings.proposal && !findings.isWholeFiles) {
        m_proposal = *findings.proposal;
        for (const feeds::Proposal::Field &field : m_proposal->fields) {
            if (!field.isInArray)
                fields.push_back(field.name);
        }
        key = keyAmong(fields, findings.settings.keyFields);
        if (key.empty())
            key = m_proposal->keyFields;
    }
    m_key->offer(fields, key, findings.isWholeFiles);
    explainKey();
    emit proposed();
    emit changed();
}

void ReadingForm::explainKey()
{
    const std::vector<std::string> key = m_key->chosen();
    if (isWholeFiles())
        m_whyKey->setText(tr("Each file becomes one message, byte for byte."));
    else if (!m_proposal)
        m_whyKey->clear();
    else if (!key.empty() && feeds::isSameKey(key, m_presetKey))
        m_whyKey->setText(tr("The key that this process had before."));
    else
        m_whyKey->setText(key == m_proposal->keyFields
                              ? qt(m_proposal->whyKey)
                              : tr("Your own choice. %1").arg(qt(m_proposal->whyKey)));
}

} // namespace weir::ui
