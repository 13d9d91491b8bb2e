#include "ui/pages/entities/entity_dialogs.h"

#include "core/bus/dialect/setting_words.h"
#include "core/operations/deadletters/edit.h"
#include "core/operations/deadletters/history/changes.h"
#include "core/operations/entities/deletion.h"
#include "core/operations/entities/settings_change.h"
#include "core/operations/feeds/compose.h"
#include "core/project/entity_text.h"
#include "core/project/workspace/editing.h"
#include "core/support/text.h"
#include "ui/live/background_task.h"
#include "ui/live/console.h"
#include "ui/theme/figures.h"
#include "ui/widgets/form_dialog.h"
#include "ui/widgets/parts.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QSpinBox>

namespace weir::ui {
namespace {

using workspace::Workspace;
using Change = std::function<Result<>(const Workspace &, const std::string &confirmation,
                                      const deadletters::Remark &, const std::stop_token &)>;

QString nameOfBus(const EditContext &editContext)
{
    return qt(editContext.console.workspace()->busName());
}

std::string textIn(const QLineEdit *field)
{
    return field->text().trimmed().toStdString();
}

/// `read` takes what the fields say, and gives the work, which must own all that it uses.
void openForm(FormDialog *form, const EditContext &editContext, const std::string &entity,
              const QString &notice, const std::function<Change()> &read, bool isRecorded = true)
{
    if (editContext.console.workspace()->isProduction() && !entity.empty())
        form->requireName(qt(entity));
    const QLineEdit *note =
        isRecorded ? form->add(FormDialog::tr("Note"), makeNoteField()) : nullptr;
    QObject::connect(
        form, &FormDialog::submitted, form, [=, task = std::make_shared<BackgroundTask>()] {
            form->showBusy();
            const auto warning = std::make_shared<std::string>();
            const deadletters::Remark remark{
                note ? textIn(note) : "",
                [warning](const std::string &problem) { *warning = problem; }};
            task->start(
                [change = read(), remark, workspace = editContext.console.workspace(),
                 typed = form->typedName().toStdString()](const std::stop_token &stop) {
                    return change(*workspace, typed, remark, stop);
                },
                [form, editContext, notice, warning](const Result<> &outcome) {
                    if (!outcome)
                        return form->showProblem(qt(outcome.error().message));
                    editContext.console.refreshCounts();
                    editContext.done((notice + ' ' + qt(*warning)).trimmed());
                    form->accept();
                });
        });
    form->open();
}

QSpinBox *makeNumber(int lowest, int highest, int value, const QString &suffix = {},
                     const QString &atLowest = {})
{
    QSpinBox *box = makeSpinBox(lowest, highest, value, suffix);
    box->setSpecialValueText(atLowest);
    box->setFixedSize(130, QLineEdit().sizeHint().height());
    return box;
}

QPlainTextEdit *makeEditor(int height, const QString &placeholder)
{
    QPlainTextEdit *editor = makeCodeView({});
    editor->setReadOnly(false);
    editor->setTabChangesFocus(true);
    editor->setFixedHeight(height);
    editor->setPlaceholderText(placeholder);
    setRole(editor, "field");
    return editor;
}

} // namespace

void askToCreate(const EditContext &editContext, const std::string &topic)
{
    using dialect::EntityKind;
    auto *form =
        new FormDialog(FormDialog::tr("A new entity on %1").arg(nameOfBus(editContext)),
                       FormDialog::tr("Sessions and partitioning cannot be changed afterwards."),
                       FormDialog::tr("Create"), editContext.parent);
    auto *kind = form->add(FormDialog::tr("Kind"), new QComboBox);
    kind->addItems(
        {FormDialog::tr("Queue"), FormDialog::tr("Topic"), FormDialog::tr("Subscription")});
    QLineEdit *owner = form->addText(FormDialog::tr("Topic"));
    QLineEdit *name = form->addText(FormDialog::tr("Name"));
    QLineEdit *filter = form->addText(FormDialog::tr("Filter"),
                                      FormDialog::tr("Every message, or such as region = 'EU'"));
    auto *deliveries = form->add(FormDialog::tr("Deliveries"), makeNumber(1, 2000, 10));
    auto *lock = form->add(FormDialog::tr("Lock"), makeNumber(1, 300, 60, " s"));
    auto *sessions =
        form->add({}, new QCheckBox(FormDialog::tr("Every message needs a session id")));
    auto *partitioned = form->add({}, new QCheckBox(FormDialog::tr("Partitioned")));
    const auto showFields = [=] {
        const auto chosen = EntityKind(kind->currentIndex());
        for (QWidget *field : {owner, filter})
            form->setRowVisible(field, chosen == EntityKind::Subscription);
        for (QWidget *field : std::initializer_list<QWidget *>{deliveries, lock, sessions})
            form->setRowVisible(field, chosen != EntityKind::Topic);
        form->setRowVisible(partitioned, chosen != EntityKind::Subscription);
    };
    const auto path = [=] {
        return EntityKind(kind->currentIndex()) == EntityKind::Subscription
                   ? dialect::subscriptionPath(textIn(owner), textIn(name))
                   : textIn(name);
    };
    QObject::connect(kind, &QComboBox::currentIndexChanged, form, showFields);
    if (editContext.console.workspace()->isProduction()) {
        const auto requirePath = [=] { form->requireName(qt(path())); };
        QObject::connect(kind, &QComboBox::currentIndexChanged, form, requirePath);
        for (QLineEdit *field : {owner, name})
            QObject::connect(field, &QLineEdit::textChanged, form, requirePath);
        requirePath();
    }
    owner->setText(qt(topic));
    showFields();
    form->makeVerbDefault();
    openForm(
        form, editContext, {}, FormDialog::tr("The entity has been created."), [=]() -> Change {
            dialect::EntitySettings entity{EntityKind(kind->currentIndex()), path(),
                                           deliveries->value(),
                                           std::chrono::seconds(lock->value())};
            entity.requiresSession = sessions->isVisible() && sessions->isChecked();
            entity.isPartitioned = partitioned->isVisible() && partitioned->isChecked();
            if (entity.kind == EntityKind::Subscription)
                entity.filter = textIn(filter);
            return [entity](const Workspace &workspace, const auto &, const auto &remark,
                            const auto &stop) {
                return deadletters::recordChange(workspace::createEntity(workspace, entity, stop),
                                                 workspace, entity.path, "Create " + entity.path,
                                                 {}, remark);
            };
        });
}

void askToCompose(const EditContext &editContext, const std::string &entity)
{
    auto *form = new FormDialog(
        FormDialog::tr("A message to %1 on %2").arg(qt(entity), nameOfBus(editContext)),
        FormDialog::tr("It is sent once, and whatever reads the entity will act on it."),
        FormDialog::tr("Send"), editContext.parent);
    auto *body = form->add(FormDialog::tr("Body"), makeEditor(170, R"({"id": 7})"));
    auto *properties = form->add(
        FormDialog::tr("Properties"),
        makeEditor(84,
                   FormDialog::tr("One on each line: region=EU, priority:int=3, sys.Label=order")));
    QLineEdit *id = form->addText(FormDialog::tr("Message id"), FormDialog::tr("A fresh one"));
    QLineEdit *session = form->addText(FormDialog::tr("Session"), FormDialog::tr("None"));
    auto *delay = form->add(FormDialog::tr("Delay"),
                            makeNumber(0, 525'600, 0, " min", FormDialog::tr("None")));
    auto *lifetime = form->add(FormDialog::tr("Time to live"),
                               makeNumber(0, 70'000, 0, " min", FormDialog::tr("The entity's")));
    for (QWidget *field : std::initializer_list<QWidget *>{session, delay})
        form->setRowVisible(field, editContext.console.capabilities().sessions);
    openForm(
        form, editContext, entity, FormDialog::tr("Sent one message to %1.").arg(qt(entity)),
        [=]() -> Change {
            feeds::Draft draft{body->toPlainText().toStdString(), textIn(id)};
            draft.timeToLive = std::chrono::minutes(lifetime->value());
            if (delay->value() > 0)
                draft.scheduledFor = now() + std::chrono::minutes(delay->value());
            std::vector<std::string> assignments;
            for (const QString &line : properties->toPlainText().split('\n', Qt::SkipEmptyParts))
                assignments.push_back(line.toStdString());
            if (!textIn(session).empty())
                assignments.push_back("sys.SessionId=" + textIn(session));
            return [=](const Workspace &workspace, const auto &confirmation, const auto &,
                       const auto &stop) -> Result<> {
                Message message = draft.toMessage();
                WEIR_ASSIGN(const deadletters::Edit edit, deadletters::Edit::parse(assignments));
                WEIR_TRY(edit.applyTo(message));
                return feeds::sendOne(workspace, entity, message, confirmation, stop);
            };
        },
        false);
}

void askToSwitch(const EditContext &editContext, const std::string &entity, bool enables)
{
    const QString verb = enables ? FormDialog::tr("Enable") : FormDialog::tr("Disable");
    auto *form = new FormDialog(
        FormDialog::tr("%1 %2 on %3?").arg(verb, qt(entity), nameOfBus(editContext)),
        enables ? FormDialog::tr("Senders and receivers can use it again.")
                : FormDialog::tr("Senders and receivers are refused until it is enabled. Its "
                                 "messages stay, but a disabled subscription gets no new ones."),
        verb, editContext.parent);
    openForm(form, editContext, entity,
             (enables ? FormDialog::tr("%1 is enabled.") : FormDialog::tr("%1 is disabled."))
                 .arg(qt(entity)),
             [=]() -> Change {
                 return [=](const Workspace &workspace, const auto &confirmation,
                            const auto &remark, const auto &stop) {
                     return deadletters::recordChange(
                         workspace::setEnabled(workspace, entity, enables, confirmation, stop),
                         workspace, entity, (enables ? "Enable " : "Disable ") + entity, {},
                         remark);
                 };
             });
}

void askToChange(const EditContext &editContext, const dialect::EntitySettings &entity)
{
    auto *form = new FormDialog(
        FormDialog::tr("The settings of %1 on %2").arg(qt(entity.path), nameOfBus(editContext)),
        FormDialog::tr("Only what you change is sent. A message that expires is deleted, unless "
                       "dead-lettering on expiry is on."),
        FormDialog::tr("Change"), editContext.parent);
    const auto before = project::valuesOf(entity);
    std::map<std::string, std::function<std::string()>> fields;
    for (const auto &[key, value] : before) {
        if (key == "sessions" || key == "partitioned"
            || (key == "duplicate_window_seconds" && value == "0"))
            continue; // They are fixed at creation.
        const auto [name, atZero] = dialect::settingInWords(key, "0");
        if (key.starts_with("forward")) {
            QLineEdit *field = form->addText(qt(name), FormDialog::tr("None"));
            field->setText(qt(value));
            fields[key] = [field] { return textIn(field); };
        } else if (value == "true" || value == "false") {
            auto *box = form->add({}, new QCheckBox(qt(name)));
            box->setChecked(value == "true");
            fields[key] = [box] { return box->isChecked() ? "true" : "false"; };
        } else {
            const char *unit = key.ends_with("_seconds")     ? " s"
                               : key.ends_with("_kilobytes") ? " KB"
                                                             : "";
            auto *box =
                form->add(qt(name), makeNumber(0, INT_MAX, qt(value).toInt(), unit, qt(atZero)));
            fields[key] = [box] { return std::to_string(box->value()); };
        }
    }
    // Only one attempt runs at a time.
    const auto cautionsShown = std::make_shared<std::vector<std::string>>();
    openForm(form, editContext, entity.path, FormDialog::tr("The settings have been changed."),
             [=]() -> Change {
                 std::map<std::string, std::string> values;
                 for (const auto &[key, read] : fields) {
                     if (read() != before.at(key))
                         values[key] = read();
                 }
                 return [values, cautionsShown, path = entity.path](
                            const Workspace &workspace, const std::string &confirmation,
                            const auto &remark, const std::stop_token &stop) -> Result<> {
                     WEIR_ASSIGN(const auto change,
                                 entities::planChange(workspace, path, values, stop));
                     if (std::exchange(*cautionsShown, change.cautions) != change.cautions
                         && !change.cautions.empty())
                         return fail(ErrorKind::Refused, "{} To go on, press Change again.",
                                     joined(change.cautions, " "));
                     return entities::applyChange(workspace, change, confirmation, stop, remark);
                 };
             });
}

void askToDelete(const EditContext &editContext, const dialect::EntityStatus &entity)
{
    const std::string path = entity.settings.path;
    auto *form = new FormDialog(
        FormDialog::tr("Delete %1 on %2?").arg(qt(path), nameOfBus(editContext)),
        (editContext.console.capabilities().closes
             ? FormDialog::tr("Its definition, %1 and %2 are saved here first.")
             : FormDialog::tr("Its definition and %1 are saved here first, and its %2 unless their "
                              "queue stays. This bus cannot keep senders out, so stop them first."))
            .arg(countText(entity.counts.active, "active message"),
                 countText(entity.counts.deadLetters + entity.counts.transferDeadLetters,
                           "dead letter")),
        FormDialog::tr("Delete"), editContext.parent);
    form->requireName(qt(path), false);
    openForm(form, editContext, path,
             FormDialog::tr("%1 has been deleted. History has what was saved.").arg(qt(path)),
             [=]() -> Change {
                 return [path](const Workspace &workspace, const std::string &typed,
                               const auto &remark, const std::stop_token &stop) -> Result<> {
                     WEIR_TRY(entities::deleteEntity(workspace, path, typed, stop, remark));
                     return {};
                 };
             });
}

void askToAddRule(const EditContext &editContext, const std::string &subscription)
{
    auto *form = new FormDialog(
        FormDialog::tr("A new rule for %1").arg(qt(subscription)),
        FormDialog::tr(
            "A subscription gets what any one of its rules selects, so a rule never narrows it."),
        FormDialog::tr("Add"), editContext.parent);
    QLineEdit *name = form->addText(FormDialog::tr("Name"));
    QLineEdit *filter = form->addText(FormDialog::tr("Filter"), "region = 'EU'");
    openForm(form, editContext, subscription, FormDialog::tr("The rule has been added."),
             [=]() -> Change {
                 return [subscription, rule = dialect::Rule{textIn(name), textIn(filter)}](
                            const Workspace &workspace, const auto &confirmation,
                            const auto &remark, const auto &stop) {
                     return deadletters::recordChange(
                         workspace::addRule(workspace, subscription, rule, confirmation, stop),
                         workspace, subscription,
                         "Add the rule " + rule.name + " to " + subscription, rule.filter, remark);
                 };
             });
}

void askToRemoveRule(const EditContext &editContext, const std::string &subscription,
                     const dialect::Rule &rule, bool isLast)
{
    auto *form = new FormDialog(
        FormDialog::tr("Remove the rule %1 from %2?").arg(qt(rule.name), qt(subscription)),
        (isLast
             ? FormDialog::tr("This is its last rule, so the subscription will get no messages at "
                              "all, and cannot get them later:\n%1")
             : FormDialog::tr("The subscription no longer gets what only this rule selects:\n%1"))
            .arg(cellText(rule.filter)),
        FormDialog::tr("Remove"), editContext.parent);
    openForm(
        form, editContext, subscription, FormDialog::tr("The rule has been removed."),
        [=]() -> Change {
            return [=](const Workspace &workspace, const auto &confirmation, const auto &remark,
                       const auto &stop) {
                return deadletters::recordChange(
                    workspace::removeRule(workspace, subscription, rule.name, confirmation, stop),
                    workspace, subscription,
                    "Remove the rule " + rule.name + " from " + subscription, rule.filter, remark);
            };
        });
}

} // namespace weir::ui
