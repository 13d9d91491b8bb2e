#include "ui/dialogs/sign_in_dialog.h"

#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"

#include <QClipboard>
#include <QDesktopServices>
#include <QGuiApplication>
#include <QUrl>

namespace weir::ui {

SignInDialog::SignInDialog(bus::Endpoint endpoint, QWidget *parent)
    : QDialog(parent), m_endpoint(std::move(endpoint)), m_step(makeParagraph("", "signInStep")),
      m_problem(makeBanner("problem")), m_address(new QLineEdit), m_code(new QLineEdit),
      m_openPage(makeButton(tr("Open the page"), "", "openSignInPage"))
{
    setWindowTitle(tr("Sign in to %1").arg(qt(m_endpoint.host)));
    setAttribute(Qt::WA_DeleteOnClose);
    resize(560, 240);
    m_address->setAccessibleName(tr("Sign-in page"));
    m_address->setReadOnly(true);
    m_code->setAccessibleName(tr("Code"));
    m_code->setReadOnly(true);
    m_code->setAlignment(Qt::AlignCenter);
    m_code->setStyleSheet("font-size: 20pt; font-weight: bold");

    QPushButton *withBrowser = makeButton(tr("Use the browser"), "", "useBrowser");
    QPushButton *withCode = makeButton(tr("Use a device code"), "", "useDeviceCode");
    QPushButton *cancel = makeButton(tr("Cancel"), "", "cancelSignIn");
    setLayout(makeColumn({m_step, makeRow({{m_address, 1}, m_openPage}), m_code, m_problem, filler,
                          makeRow({withBrowser, withCode, filler, cancel})},
                         {pageMargins, 12}));
    connect(withBrowser, &QPushButton::clicked, this,
            [this] { start(bus::Endpoint::SignIn::Browser); });
    connect(withCode, &QPushButton::clicked, this,
            [this] { start(bus::Endpoint::SignIn::DeviceCode); });
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    connect(m_openPage, &QPushButton::clicked, this, [this] {
        if (!m_code->text().isEmpty())
            QGuiApplication::clipboard()->setText(m_code->text());
        QDesktopServices::openUrl(QUrl(m_address->text()));
    });
    m_follower.setInterval(50);
    m_follower.callOnTimeout(this, &SignInDialog::showInvitation);

    const std::string refusal = bus::Account::of(m_endpoint).state().refusal;
    showStep(refusal.empty() ? tr("Sign in with your work account to use this bus.")
                             : tr("Your sign-in has ended. Sign in again to go on."));
    setBanner(m_problem, qt(refusal));
}

QString SignInDialog::notKept(const Error &why)
{
    return tr("The sign-in was not saved, so it lasts until Weir closes. %1").arg(qt(why.message));
}

void SignInDialog::start(bus::Endpoint::SignIn way)
{
    m_endpoint.signIn = way;
    m_invitation = std::make_shared<Guarded<bus::Invitation>>();
    setBanner(m_problem, {});
    showStep(tr("Asking Entra ID…"));
    m_follower.start();
    m_task.start(
        [endpoint = m_endpoint, slot = m_invitation](const std::stop_token &stop) {
            return bus::Account::of(endpoint).signIn(
                endpoint, [&slot](const bus::Invitation &invitation) { slot->set(invitation); },
                stop);
        },
        [this](const Result<> &outcome) {
            if (outcome)
                return accept();
            m_follower.stop();
            showStep(tr("You are not signed in. You can try again."));
            setBanner(m_problem, problemText(outcome));
        });
}

void SignInDialog::done(int result)
{
    m_follower.stop();
    m_task.abandon();
    QDialog::done(result);
}

void SignInDialog::showInvitation()
{
    const bus::Invitation invitation = m_invitation->copy();
    if (invitation.url.empty())
        return;
    m_follower.stop();
    if (!invitation.code.empty())
        return showStep(tr("Open this page on any device, and enter the code."), invitation);
    showStep(tr("Sign in with your browser. If it has not opened, copy this address into it."),
             invitation);
    QDesktopServices::openUrl(QUrl(qt(invitation.url)));
}

void SignInDialog::showStep(const QString &words, const bus::Invitation &invitation)
{
    m_step->setText(words);
    m_address->setText(qt(invitation.url));
    m_address->setCursorPosition(0);
    m_address->setVisible(!invitation.url.empty());
    m_openPage->setText(invitation.code.empty() ? tr("Open the page")
                                                : tr("Copy the code and open the page"));
    m_openPage->setVisible(!invitation.url.empty());
    m_code->setText(qt(invitation.code));
    m_code->setVisible(!invitation.code.empty());
}

} // namespace weir::ui
