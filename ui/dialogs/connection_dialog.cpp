#include "ui/dialogs/connection_dialog.h"

#include "core/project/profiles/sign_in.h"
#include "ui/dialogs/doctor_panel.h"
#include "ui/dialogs/secret_prompt.h"
#include "ui/dialogs/sign_in_dialog.h"
#include "ui/theme/figures.h"
#include "ui/theme/icons.h"
#include "ui/widgets/card.h"
#include "ui/widgets/file_choice.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"
#include "ui/widgets/table.h"

#include <QCheckBox>
#include <QComboBox>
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
      m_way(new QComboBox), m_signIn(makeButton(tr("Sign in…"), "", "signIn")),
      m_signOut(makeButton(tr("Sign out"), "", "signOut")), m_caFile(new QLineEdit),
      m_proxy(new QLineEdit),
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

QLayout *ConnectionDialog::makeConnectionRow()
{
    m_connection->setAccessibleName(tr("Connection"));
    m_connection->setPlaceholderText(
        tr("Endpoint=sb://…, NAME.servicebus.windows.net (Entra ID), or amqps://…"));
    QLabel *host = makeLabel("muted");
    host->setObjectName("connectionHost");
    host->setMaximumWidth(300);
    QCheckBox *reveal = makeCheckBox(tr("Show"), "revealConnection");
    // A saved one has no secret in it. Whatever is typed or pasted may.
    const auto mask = [this, host, reveal] {
        const QString text = m_connection->text().trimmed();
        const bool isMasked = !reveal->isChecked() && !text.contains("***");
        const Result<bus::Endpoint> endpoint = bus::Endpoint::parse(text.toStdString());
        m_connection->setEchoMode(isMasked ? QLineEdit::Password : QLineEdit::Normal);
        // A key that was pasted alone could pass for a host's name.
        host->setText(isMasked && endpoint && text.contains("://") ? qt(endpoint->host)
                                                                   : QString());
    };
    connect(m_connection, &QLineEdit::textEdited, this, mask);
    connect(reveal, &QCheckBox::clicked, this, mask);
    connect(m_list->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [host, reveal] {
                host->clear();
                reveal->setChecked(false);
            });
    return makeRow({{m_connection, 1}, host, reveal});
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
    form->addRow(tr("Connection"), makeConnectionRow());
    using enum bus::Endpoint::SignIn;
    m_way->setAccessibleName(tr("Sign in with"));
    m_way->addItem(tr("What the connection says"));
    m_way->addItem(tr("My account, in the browser"), int(Browser));
    m_way->addItem(tr("My account, with a device code"), int(DeviceCode));
    m_way->addItem(tr("The Azure CLI's login"), int(AzureCli));
    m_way->addItem(tr("This machine's managed identity"), int(ManagedIdentity));
    m_way->addItem(tr("This pod's workload identity"), int(WorkloadIdentity));
    form->addRow(tr("Sign in with"), makeRow({{m_way, 1}, m_signIn, m_signOut}));
    connect(m_signIn, &QPushButton::clicked, this, &ConnectionDialog::signInAfresh);
    connect(m_signOut, &QPushButton::clicked, this, &ConnectionDialog::signOut);
    add(tr("Profile name"), m_name, tr("Such as contoso-prod. Without one, nothing is saved."));
    add(tr("CA file"), m_caFile, tr("Only if a private CA issued the bus's certificate"));
    add(tr("Proxy"), m_proxy, tr("The system's, or http://HOST:PORT"));
    for (QCheckBox *box : {m_webSockets, m_readOnly, m_production})
        form->addRow(QString(), box);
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
    connect(test, &QPushButton::clicked, this,
            [this] { tryBus([this](const auto &trial) { m_doctor->examine(trial); }); });
    connect(probe, &QPushButton::clicked, this, [this] {
        tryBus([this](const auto &trial) {
            confirm(this, tr("Probe %1?").arg(qt(trial->busName())),
                    tr("Weir creates a few entities named Weir-Probe-…, tries them, and deletes "
                       "them. It touches no other."),
                    tr("Probe"), [this, trial] { m_doctor->probe(trial); });
        });
    });
    connect(m_save, &QPushButton::clicked, this, [this] {
        report(readForm()
                   .and_then([this](const Entry &entry) { return save(entry); })
                   .map([](const QString &) {}));
    });
    connect(m_remove, &QPushButton::clicked, this, &ConnectionDialog::remove);
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(proceed, &QPushButton::clicked, this, [this] {
        if (showsSandbox())
            return report(choose({}));
        proceedWith([this](const Entry &entry) { return choose(entry); });
    });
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
    m_way->setCurrentIndex(0);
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
    m_signIn->setVisible(profile.isPersonal());
    m_signOut->setVisible(profile.isPersonal());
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
    if (const QVariant way = m_way->currentData(); way.isValid()) {
        if (!entry.endpoint.transport->webSocketUrl(entry.endpoint))
            return fail(ErrorKind::BadInput, "Only Azure Service Bus has a choice of sign-ins.");
        if (entry.endpoint.signIn == bus::Endpoint::SignIn::Key || !entry.endpoint.key.empty())
            entry.endpoint.keyName.clear();
        entry.endpoint.secret().clear();
        entry.endpoint.signIn = bus::Endpoint::SignIn(way.toInt());
    }
    entry.endpoint.profileName = textOf(m_name);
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

void ConnectionDialog::proceedWith(const Step &next)
{
    // The keychain may take its time, and the dialog be closed meanwhile.
    const QPointer<QDialog> alive(this);
    const Result<Entry> entry = readForm();
    if (entry && entry->profile && entry->endpoint.isPersonal())
        profiles::resumeSignIn(*entry->profile);
    if (!alive)
        return;
    if (entry && entry->endpoint.isPersonal() && !bus::Account::of(entry->endpoint).isSignedIn())
        return signIn(*entry, next);
    report(entry.and_then(next));
}

void ConnectionDialog::signIn(const Entry &entry, const Step &next)
{
    auto *dialog = new SignInDialog(entry.endpoint, this);
    // Queued, so that the one dialog has gone before the other waits for the keychain.
    connect(
        dialog, &QDialog::accepted, this, [this, entry, next] { report(next(entry)); },
        Qt::QueuedConnection);
    dialog->open();
    dialog->start(entry.endpoint.signIn);
}

void ConnectionDialog::signInAfresh()
{
    const Result<Entry> entry = readForm();
    if (!entry || !entry->endpoint.isPersonal())
        return setBanner(m_problem,
                         entry ? tr("Nobody signs in to this connection.") : problemText(entry));
    signIn(*entry, [this](const Entry &signedIn) {
        return save(signedIn).map([&](const QString &notice) {
            const QString user = qt(bus::Account::of(signedIn.endpoint).state().login.user);
            if (notice.isEmpty())
                setBanner(m_notice,
                          user.isEmpty() ? tr("Signed in.") : tr("Signed in as %1.").arg(user));
        });
    });
}

void ConnectionDialog::signOut()
{
    const QPointer<QDialog> alive(this);
    const Result<> removed = profiles::signOut(Profile(*shownProfile()));
    if (alive)
        setBanner(m_notice, removed || removed.error().kind == ErrorKind::NotFound
                                ? tr("Signed out.")
                                : tr("Signed out in this window. %1").arg(problemText(removed)));
}

void ConnectionDialog::tryBus(const Trial &trial)
{
    const auto sandbox = workspace::Workspace::open(m_choices);
    if (!sandbox || showsSandbox())
        return report(sandbox.map(trial));
    proceedWith([trial, local = *sandbox](const Entry &entry) {
        trial(std::make_shared<const workspace::Workspace>(
            local->dataFolder(), local->project(), entry.endpoint, std::nullopt, entry.profile));
        return Result<>();
    });
}

Result<QString> ConnectionDialog::save(Entry entry)
{
    if (!entry.profile)
        return fail(ErrorKind::BadInput, "Give the profile a name.");
    const Profile &profile = *entry.profile;
    const Profile earlier = profiles::find(m_choices.folder(), profile.name).value_or(Profile());
    WEIR_TRY(profiles::save(m_choices.folder(), profile));
    // The keychain may take its time, and the dialog be closed meanwhile.
    const QPointer<QDialog> alive(this);
    if (earlier.isPersonal() && earlier.keychainEntry() != profile.keychainEntry())
        profiles::forgetSecret(earlier);
    const Result<> kept = profile.isPersonal() ? profiles::keepSignIn(profile)
                          : profile.needsSecret()
                              ? profiles::keychain::write(profile, entry.endpoint.secret())
                              : Result<>();
    if (!alive)
        return fail(ErrorKind::Cancelled, "Closed.");
    reload(qt(profile.name));
    QString notice;
    if (!kept && profile.isPersonal())
        notice = SignInDialog::notKept(kept.error());
    else if (!kept)
        notice = tr("The profile %1 was saved, but without its secret. %2 Weir will ask for it, or "
                    "take it from %3.")
                     .arg(qt(profile.name), qt(kept.error().message), qt(profile.variable()));
    setBanner(m_notice, kept ? tr("Saved.") : notice);
    return notice;
}

Result<> ConnectionDialog::choose(Entry entry)
{
    workspace::Choices choices = m_choices;
    QString notice;
    if (entry.profile) {
        WEIR_ASSIGN(notice, save(entry));
    }
    if (entry.endpoint.transport) { // The sandbox's entry is empty.
        choices.bus = entry.profile ? entry.profile->name : entry.endpoint.connectionString();
        choices.askForSecret = [secret = entry.endpoint.secret()](const Profile &) {
            return secret;
        };
    }
    accept();
    emit chosen(choices, notice);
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
                if (removed)
                    profiles::forgetSecret(profile);
            });
}

void ConnectionDialog::report(const Result<> &outcome)
{
    if (outcome || outcome.error().kind != ErrorKind::Cancelled)
        setBanner(m_problem, problemText(outcome));
}

} // namespace weir::ui
