#include "ui/dialogs/connection_dialog.h"

#include "ui/dialogs/doctor_panel.h"
#include "ui/dialogs/secret_prompt.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/card.h"
#include "ui/widgets/file_choice.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QCheckBox>
#include <QFormLayout>
#include <QHeaderView>
#include <QLineEdit>
#include <QPointer>
#include <QPushButton>

namespace weir::ui {

using profiles::Profile;

ConnectionDialog::ConnectionDialog(const workspace::Choices &choices, QWidget *parent)
    : QDialog(parent), m_choices{choices.dataFolder, choices.projectFile},
      m_list(new Table(tr("Buses"), &m_model)), m_name(new QLineEdit), m_connection(new QLineEdit),
      m_caFile(new QLineEdit), m_proxy(new QLineEdit),
      m_webSockets(makeCheckBox(tr("WebSockets on port 443, for networks that block port 5671"),
                                "webSockets")),
      m_readOnly(makeCheckBox(tr("Read-only: never send, consume or change anything"), "readOnly")),
      m_production(makeCheckBox(
          tr("Production: colour the window, and ask for a name before a change"), "production")),
      m_problem(makeBanner("problem")), m_notice(makeBanner("notice")), m_doctor(new DoctorPanel),
      m_save(makeButton(tr("Save"), "", "save")),
      m_remove(makeButton(tr("Remove…"), "danger", "remove"))
{
    setWindowTitle(tr("Connect to a bus"));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(980, 640);
    m_list->horizontalHeader()->hide();
    auto *buses = new Card(tr("Buses"));
    buses->addContent(m_list);
    buses->setFixedWidth(220);

    QBoxLayout *right = makeColumn({makeForm(), m_problem, m_notice, {m_doctor, 1}});
    QGridLayout *grid = makeGrid(this, {16, 14, 16, 14}, 12, 12);
    grid->addWidget(buses, 0, 0);
    grid->addLayout(right, 0, 1);
    grid->addLayout(makeButtons(), 1, 0, 1, 2);

    connect(m_list->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex &current) { showRow(current.row()); });
    reload(profiles::isProfileName(choices.bus) ? qt(choices.bus) : QString());
    m_connection->setFocus();
}

QWidget *ConnectionDialog::makeForm()
{
    m_form = new QWidget;
    auto *form = new QFormLayout(m_form);
    form->setContentsMargins({});
    form->setHorizontalSpacing(14);
    const auto add = [form](const QString &label, QLineEdit *field, const QString &placeholder) {
        field->setAccessibleName(label);
        field->setPlaceholderText(placeholder);
        form->addRow(label, field);
    };
    add(tr("Connection"), m_connection,
        tr("Endpoint=sb://…, NAME.servicebus.windows.net (Entra ID), or amqps://…"));
    add(tr("Profile name"), m_name, tr("Such as contoso-prod. Without one, nothing is saved."));
    add(tr("CA file"), m_caFile, tr("Only if a private CA issued the bus's certificate"));
    add(tr("Proxy"), m_proxy, tr("The system's, or http://HOST:PORT"));
    for (QCheckBox *box : {m_webSockets, m_readOnly, m_production})
        form->addRow(QString(), box);
    // A saved one has no secret in it. Whatever is typed or pasted may.
    connect(m_connection, &QLineEdit::textEdited, this, [this](const QString &text) {
        m_connection->setEchoMode(text.contains("***") ? QLineEdit::Normal : QLineEdit::Password);
    });
    QAction *browse = m_caFile->addAction(icon("folder"), QLineEdit::TrailingPosition);
    browse->setText(tr("Choose a CA file"));
    connect(browse, &QAction::triggered, this, [this] {
        chooseFileToOpen(this, tr("A CA's certificate"),
                         {tr("Certificates (*.pem *.crt)"), tr("All files (*)")},
                         [this](const QString &path) { m_caFile->setText(path); });
    });
    return m_form;
}

QLayout *ConnectionDialog::makeButtons()
{
    QPushButton *test = makeButton(tr("Test"), "", "test");
    QPushButton *probe = makeButton(tr("Probe…"), "", "probe");
    QPushButton *cancel = makeButton(tr("Cancel"), "", "cancel");
    QPushButton *proceed = makeButton(tr("Connect"), "primary", "connectNow");
    probe->setToolTip(tr("Try what Azure does not document, on scratch entities"));
    proceed->setDefault(true);
    connect(test, &QPushButton::clicked, this, [this] {
        report(trialWorkspace().map([this](const auto &trial) { m_doctor->examine(trial); }));
    });
    connect(probe, &QPushButton::clicked, this, [this] {
        report(trialWorkspace().map([this](const auto &trial) {
            confirm(this, tr("Probe %1?").arg(qt(trial->busName())),
                    tr("Weir creates a few entities named Weir-Probe-…, tries them, and deletes "
                       "them. It touches no other."),
                    tr("Probe"), [this, trial] { m_doctor->probe(trial); });
        }));
    });
    connect(m_save, &QPushButton::clicked, this, [this] {
        report(readForm().and_then([this](const Entry &entry) { return save(entry); }));
    });
    connect(m_remove, &QPushButton::clicked, this, &ConnectionDialog::remove);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(proceed, &QPushButton::clicked, this, [this] { report(choose()); });
    return makeRow({m_remove, filler, test, probe, filler, cancel, m_save, proceed});
}

// The rows are a new connection, the sandbox, and the profiles.
void ConnectionDialog::reload(const QString &selected)
{
    const Result<std::vector<Profile>> loaded = profiles::load(m_choices.folder());
    m_profiles = loaded.value_or(std::vector<Profile>());
    QList<QStringList> rows{{tr("New connection")}, {tr("Sandbox")}};
    int current = 0;
    for (const Profile &profile : m_profiles) {
        current = selected.compare(qt(profile.name), Qt::CaseInsensitive) == 0 ? int(rows.size())
                                                                               : current;
        rows.append({qt(profile.name)});
    }
    m_model.setTable({tr("Name")}, rows);
    m_list->selectRow(current);
    report(loaded.map([](const auto &) {}));
}

bool ConnectionDialog::showsSandbox() const
{
    return m_list->currentIndex().row() == 1;
}

const Profile *ConnectionDialog::shownProfile() const
{
    const int index = m_list->currentIndex().row() - 2;
    return index >= 0 && index < std::ssize(m_profiles) ? &m_profiles[std::size_t(index)] : nullptr;
}

void ConnectionDialog::showRow(int row)
{
    const Profile profile = row >= 2 && shownProfile() ? *shownProfile() : Profile();
    Result<bus::Endpoint> endpoint = bus::Endpoint::parse(profile.connection);
    m_name->setText(qt(profile.name));
    m_caFile->setText(endpoint ? qt(std::exchange(endpoint->caFile, {})) : QString());
    m_proxy->setText(endpoint ? qt(std::exchange(endpoint->proxy, {})) : QString());
    m_webSockets->setChecked(endpoint && std::exchange(endpoint->usesWebSockets, false));
    m_connection->setEchoMode(QLineEdit::Normal);
    m_connection->setText(endpoint ? qt(endpoint->connectionString()) : QString());
    m_connection->setCursorPosition(0);
    m_readOnly->setChecked(profile.isReadOnly);
    m_production->setChecked(profile.isProduction);
    m_form->setVisible(!showsSandbox());
    m_save->setEnabled(!showsSandbox());
    m_remove->setEnabled(shownProfile());
    setBanner(m_problem, {});
    setBanner(m_notice,
              showsSandbox() ? tr(
                  "A small Service Bus on this machine, in the data folder. It needs no account.")
                             : QString());
    m_doctor->clear();
}

Result<ConnectionDialog::Entry> ConnectionDialog::readForm()
{
    const auto textOf = [](const QLineEdit *field) {
        return field->text().trimmed().toStdString();
    };
    const workspace::Choices typed{.bus = textOf(m_connection),
                                   .caFile = textOf(m_caFile),
                                   .proxy = textOf(m_proxy),
                                   .usesWebSockets = m_webSockets->isChecked()};
    Entry entry;
    WEIR_ASSIGN(entry.endpoint, typed.endpointOf());
    if (const Profile *saved = shownProfile(); saved && entry.endpoint.secret() == "***") {
        WEIR_ASSIGN(bus::Endpoint old, profiles::unlock(Profile(*saved), askForSecret));
        if (old.host != entry.endpoint.host)
            return fail(ErrorKind::BadInput,
                        "The saved secret is for {}. Paste the whole connection string.", old.host);
        entry.endpoint.secret() = old.secret();
    }
    entry.endpoint.isReadOnly = m_readOnly->isChecked();
    if (!textOf(m_name).empty() || m_readOnly->isChecked() || m_production->isChecked()) {
        WEIR_ASSIGN(entry.profile, Profile::of(textOf(m_name), entry.endpoint));
        entry.profile->isReadOnly = m_readOnly->isChecked();
        entry.profile->isProduction = m_production->isChecked();
    }
    return entry;
}

Result<std::shared_ptr<const workspace::Workspace>> ConnectionDialog::trialWorkspace()
{
    WEIR_ASSIGN(const auto sandbox, workspace::Workspace::open(m_choices));
    if (showsSandbox())
        return sandbox;
    WEIR_ASSIGN(const Entry entry, readForm());
    return std::make_shared<const workspace::Workspace>(
        sandbox->dataFolder(), sandbox->project(), entry.endpoint, std::nullopt, entry.profile);
}

Result<> ConnectionDialog::save(Entry entry)
{
    if (!entry.profile)
        return fail(ErrorKind::BadInput, "Give the profile a name.");
    WEIR_TRY(profiles::save(m_choices.folder(), *entry.profile));
    // The keychain may take its time, and the dialog be closed meanwhile.
    const QPointer<QDialog> alive(this);
    const Result<> kept = entry.profile->needsSecret()
                              ? profiles::keychain::write(*entry.profile, entry.endpoint.secret())
                              : Result<>();
    if (!alive)
        return fail(ErrorKind::Cancelled, "Closed.");
    reload(qt(entry.profile->name));
    setBanner(
        m_notice,
        kept ? tr("Saved.")
             : tr("Saved, but without its secret. %1 Weir will ask for it, or take it from %2.")
                   .arg(qt(kept.error().message), qt(entry.profile->variable())));
    return {};
}

Result<> ConnectionDialog::choose()
{
    workspace::Choices choices = m_choices;
    if (!showsSandbox()) {
        WEIR_ASSIGN(Entry entry, readForm());
        if (entry.profile)
            WEIR_TRY(save(entry));
        choices.bus = entry.profile ? entry.profile->name : entry.endpoint.connectionString();
        choices.askForSecret = [secret = entry.endpoint.secret()](const Profile &) {
            return secret;
        };
    }
    accept();
    emit chosen(choices);
    return {};
}

void ConnectionDialog::remove()
{
    const Profile profile = *shownProfile();
    confirm(this, tr("Remove the profile %1?").arg(qt(profile.name)),
            tr("Its secret leaves the keychain. Dedupe state and the history of jobs stay."),
            tr("Remove"), [this, profile] {
                const Result<> removed = profiles::remove(m_choices.folder(), profile.name);
                reload({});
                report(removed);
                if (removed && profile.needsSecret())
                    std::ignore = profiles::keychain::remove(profile);
            });
}

void ConnectionDialog::report(const Result<> &outcome)
{
    if (outcome || outcome.error().kind != ErrorKind::Cancelled)
        setBanner(m_problem, problemText(outcome));
}

} // namespace weir::ui
