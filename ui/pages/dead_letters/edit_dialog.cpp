#include "ui/pages/dead_letters/edit_dialog.h"

#include "core/bus/dialect/names.h"
#include "core/bus/dialect/replay_rule.h"
#include "core/message/bodies/content.h"
#include "core/support/text.h"
#include "ui/models/message_text.h"
#include "ui/pages/dead_letters/body_changes_card.h"
#include "ui/theme/figures.h"
#include "ui/widgets/card.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QComboBox>
#include <QHeaderView>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSplitter>
#include <QTableWidget>

#include <set>

namespace weir::ui {
namespace {

enum Column { Name, Type, Text };

QString removal()
{
    return EditDialog::tr("(remove)");
}

QString typeAsItIs()
{
    return EditDialog::tr("(as it is)");
}

/// The editors show hidden characters as escapes. This brings back those that the original had.
QString withHiddenRestored(QString edited, const QString &original)
{
    if (edited == qt(original.toStdString()))
        return original;
    const QList<uint> characters = original.toUcs4();
    for (const char32_t c : std::set(characters.begin(), characters.end())) {
        const QString character = QStringView(QChar::fromUcs4(c)).toString();
        // At the very start, U+FEFF would be dropped as a byte-order mark.
        const QString escape = qt((' ' + character).toStdString()).mid(1);
        if (escape.startsWith("\\u"))
            edited.replace(escape, character);
    }
    return edited;
}

QString shown(const QStringList &row)
{
    return row[Type] == removal() ? EditDialog::tr("(removed)")
                                  : cellText(row[Text].toStdString()) + "  "
                                        + (row[Type] == typeAsItIs() ? "" : '(' + row[Type] + ')');
}

QString valueInSample(const SampleBody &sample, const std::string &pointer)
{
    for (const SampleBody::Field &field : sample.fields) {
        if (field.pointer.toStdString() == pointer)
            return EditDialog::tr("%1 in the sample").arg(cellText(field.value.toStdString()));
    }
    return EditDialog::tr("(whatever it is)");
}

} // namespace

EditDialog::Subject EditDialog::Subject::of(const Message &letter)
{
    constexpr std::size_t largestEditable = 64 << 10; // Laying out more would stall the window.
    constexpr std::array dropped{dialect::deadLetterReason, dialect::deadLetterDescription,
                                 dialect::lastErrorProperty, dialect::replayMarker};
    Subject subject;
    for (const auto &[name, value] : letter.properties()) {
        const TypedText typed = TypedText::of(value);
        if (std::ranges::find(dropped, name) == dropped.end())
            subject.properties.append(
                {QString::fromStdString(name), qt(typed.type), QString::fromStdString(typed.text)});
    }
    for (const auto &[name, field] : deadletters::editableFields) {
        if (const Value value = letter.field(field); !value.isNull())
            subject.properties.append({name, "string", QString::fromStdString(value.toText())});
    }
    bodies::Content content = bodies::Content::of(letter);
    subject.bodyNote = qt(content.label());
    if (content.isRendering || !isUtf8(content.bytes))
        subject.bodyNote = tr("This body is not text. It is sent exactly as it is.");
    else if (content.bytes.size() > largestEditable)
        subject.bodyNote =
            tr("This body is too long to edit here. weirctl dlq replay --body takes a file.");
    else
        subject.body = std::move(content.bytes);
    return subject;
}

EditDialog::EditDialog(Subject subject, QWidget *parent)
    : QDialog(parent), m_subject(std::move(subject)), m_properties(new QTableWidget(0, 3)),
      m_body(makeCodeView(tr("Edited body"))), m_bodyChanges(new BodyChangesCard),
      m_differences(new Table(tr("Changes"), &m_differenceModel)), m_problem(makeBanner("problem")),
      m_notice(makeBanner("notice")),
      m_proceed(makeButton(tr("Preview the replay…"), "primary", "previewEdit"))
{
    setWindowTitle(tr("Edit %1").arg(countText(m_subject.count, "message")));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(1040, 620);
    m_nextReview.setSingleShot(true);
    m_nextReview.setInterval(Milliseconds(100));
    m_nextReview.callOnTimeout(this, &EditDialog::review);

    auto *changes = new Card(tr("Changes"));
    changes->addContent(m_differences);
    m_differences->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_differences->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    m_differences->setEmptyText(tr(
        "Nothing is changed yet. The dead letter itself never is: the edit goes into its copy."));
    QWidget *editors = makeEditors();

    QPushButton *cancel = makeButton(tr("Cancel"));
    QBoxLayout *buttons = makeRow({filler, cancel, m_proceed});
    setLayout(makeColumn({{makeSplitter({editors, changes}, {640, 360}, Qt::Vertical), 1},
                          m_problem,
                          m_notice,
                          buttons},
                         {.spacing = 10}));
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_proceed, &QPushButton::clicked, this, [this] {
        m_proceed->setFocus(); // That ends the editing of a cell.
        QList<QStringList> differences;
        if (const Result<deadletters::Edit> edit = currentEdit(differences))
            emit edited(*edit);
    });
    review();
    if (m_subject.count > 1)
        m_bodyChanges->focusFirstField();
}

QWidget *EditDialog::makeEditors()
{
    QWidget *body = makeBody();
    auto *sample = new SampleCard(m_subject.sample);
    QSplitter *fields = makeSplitter({m_bodyChanges, makeProperties()}, {400, 600}, Qt::Vertical);
    QSplitter *editors = makeSplitter({fields, body, sample}, {600, 600, 450});
    body->setVisible(m_subject.count == 1);
    sample->setVisible(m_subject.count > 1);
    m_bodyChanges->setVisible(m_subject.count > 1);
    connect(sample, &SampleCard::picked, m_bodyChanges, &BodyChangesCard::pick);
    connect(m_bodyChanges, &BodyChangesCard::changed, &m_nextReview, qOverload<>(&QTimer::start));
    const auto submit = [this] {
        review(); // The button may be a keystroke behind.
        m_proceed->click();
    };
    // Queued, or the same Enter would go on to press the default button of the preview.
    connect(m_bodyChanges, &BodyChangesCard::submitted, this, submit, Qt::QueuedConnection);
    return editors;
}

QWidget *EditDialog::makeProperties()
{
    m_properties->setAccessibleName(tr("Edited properties"));
    m_properties->setHorizontalHeaderLabels({tr("Name"), tr("Type"), tr("Value")});
    m_properties->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    m_properties->horizontalHeader()->setStretchLastSection(true);
    m_properties->horizontalHeader()->setHighlightSections(false);
    m_properties->verticalHeader()->hide();
    m_properties->setShowGrid(false);
    m_properties->setWordWrap(false);
    m_properties->setSelectionMode(QAbstractItemView::SingleSelection);
    m_properties->setEditTriggers(QAbstractItemView::AllEditTriggers);
    m_properties->setTabKeyNavigation(false);
    m_properties->setColumnWidth(Name, 160);
    m_properties->setColumnWidth(Type, 110);
    for (const QStringList &property : m_subject.properties)
        addRow(property);
    if (m_subject.count > 1)
        addRow({{}, typeAsItIs(), {}});
    connect(m_properties, &QTableWidget::cellChanged, &m_nextReview, qOverload<>(&QTimer::start));

    QPushButton *add = makeButton(tr("Add"), "small");
    add->setAccessibleName(tr("Add a property"));
    connect(add, &QPushButton::clicked, this, [this] {
        addRow({{}, m_subject.count > 1 ? typeAsItIs() : "string", {}});
        m_properties->setCurrentCell(m_properties->rowCount() - 1, Name);
    });
    auto *card =
        new Card(m_subject.count == 1
                     ? tr("Properties")
                     : tr("Properties to set in each of the %1").arg(countText(m_subject.count)));
    card->addAside(add);
    card->addContent(m_properties);
    return card;
}

QWidget *EditDialog::makeBody()
{
    m_body->setTabChangesFocus(true);
    m_body->setWordWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    m_body->setReadOnly(!m_subject.body);
    setRole(m_body, m_subject.body ? "field" : "");
    m_body->setPlainText(qt(m_subject.body.value_or("")));
    m_body->document()->setModified(false);
    connect(m_body, &QPlainTextEdit::textChanged, &m_nextReview, qOverload<>(&QTimer::start));
    auto *card = new Card(tr("Body"));
    if (m_subject.body)
        card->addAside(makeLabel("muted", m_subject.bodyNote));
    else
        m_body->setPlaceholderText(m_subject.bodyNote);
    if (json::parse(m_subject.body.value_or(""))) {
        QPushButton *indent = makeButton(tr("Indent"), "small");
        indent->setToolTip(tr("Adds white space, which is then part of the edit"));
        connect(indent, &QPushButton::clicked, this, [this] {
            if (const std::string text = editedBody(); json::parse(text)) {
                m_body->selectAll();
                m_body->insertPlainText(qt(json::indented(text)));
            }
        });
        card->addAside(indent);
    }
    card->addContent(m_body);
    return card;
}

void EditDialog::addRow(const QStringList &cells)
{
    const int row = m_properties->rowCount();
    m_properties->insertRow(row);
    auto *type = new QComboBox;
    type->setProperty("role", "quiet");
    type->setAccessibleName(tr("Type"));
    if (m_subject.count > 1)
        type->addItem(typeAsItIs());
    for (const std::string &name : TypedText::typeNames())
        type->addItem(qt(name));
    type->addItem(removal());
    type->setCurrentText(cells[Type]);
    connect(type, &QComboBox::currentIndexChanged, this, [this] { m_nextReview.start(); });
    m_properties->setCellWidget(row, Type, type);
    auto *name = new QTableWidgetItem(qt(cells[Name].toStdString()));
    if (row < m_subject.properties.size())
        name->setFlags(name->flags() & ~Qt::ItemIsEditable);
    m_properties->setItem(row, Name, name);
    m_properties->setItem(row, Text, new QTableWidgetItem(qt(cells[Text].toStdString())));
}

// toPlainText would turn no-break spaces into spaces, and the editor has only one kind of line end.
std::string EditDialog::editedBody() const
{
    const std::string old = m_subject.body.value_or("");
    const QString edited = m_body->document()->toRawText().replace(
        QChar::ParagraphSeparator, old.find("\r\n") == std::string::npos ? "\n" : "\r\n");
    return withHiddenRestored(edited, QString::fromStdString(old)).toStdString();
}

Result<deadletters::Edit> EditDialog::currentEdit(QList<QStringList> &differences) const
{
    deadletters::Edit edit;
    for (int row = 0; row < m_properties->rowCount(); ++row) {
        const QStringList old = m_subject.properties.value(row);
        const QStringList cells{
            withHiddenRestored(m_properties->item(row, Name)->text(), old.value(Name)),
            static_cast<QComboBox *>(m_properties->cellWidget(row, Type))->currentText(),
            withHiddenRestored(m_properties->item(row, Text)->text(), old.value(Text))};
        if (cells == old || (cells[Name].isEmpty() && cells[Text].isEmpty()))
            continue;
        deadletters::PropertyChange change{cells[Name].toStdString()};
        if (cells[Type] != removal())
            change.value = TypedText{cells[Type] == typeAsItIs() ? "" : cells[Type].toStdString(),
                                     cells[Text].toStdString()};
        WEIR_TRY(change.check());
        edit.properties.push_back(std::move(change));
        differences.append({tr("Property %1").arg(cellText(cells[Name].toStdString())),
                            !old.empty()          ? shown(old)
                            : m_subject.count > 1 ? tr("(whatever it is)")
                                                  : tr("(absent)"),
                            shown(cells)});
    }
    if (m_subject.body && m_body->document()->isModified() && editedBody() != *m_subject.body) {
        edit.body = editedBody();
        differences += differenceRows(*m_subject.body, *edit.body);
    }
    WEIR_ASSIGN(edit.bodyChanges, m_bodyChanges->changes());
    for (const auto &[kind, target, value] : edit.bodyChanges) {
        const bool patches = kind == deadletters::BodyChange::Kind::Patch;
        differences.append({patches ? cellText(target.substr(1)) : tr("Text in the body"),
                            patches ? valueInSample(m_subject.sample, target) : cellText(target),
                            cellText(value)});
    }
    return edit;
}

void EditDialog::review()
{
    QList<QStringList> differences;
    const Result<deadletters::Edit> edit = currentEdit(differences);
    m_differenceModel.setTable({tr("What"), tr("Before"), tr("After")}, differences);
    setRole(m_problem, m_bodyChanges->awaitsValue() ? "notice" : "problem");
    setBanner(m_problem, problemText(edit));
    const bool breaksJson =
        edit && edit->body && json::parse(m_subject.body.value_or("")) && !json::parse(*edit->body);
    setBanner(m_notice, breaksJson ? tr("The body was valid JSON, and no longer is.") : QString());
    m_proceed->setEnabled(edit.has_value());
}

} // namespace weir::ui
