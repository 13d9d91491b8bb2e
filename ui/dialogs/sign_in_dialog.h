#pragma once

#include "core/bus/account.h"
#include "ui/live/background_task.h"

#include <QDialog>
#include <QTimer>

class QLabel;
class QLineEdit;
class QPushButton;

namespace weir::ui {

/// Signs a person in to an endpoint's account, and is accepted once that is done. Closing it
/// cancels the sign-in. It deletes itself.
class SignInDialog : public QDialog
{
    Q_OBJECT

public:
    /// It contacts nobody before `start`, or a click.
    SignInDialog(bus::Endpoint endpoint, QWidget *parent);

    /// What to tell somebody whose sign-in the keychain did not take.
    static QString notKept(const Error &why);

    void start(bus::Endpoint::SignIn way);
    void done(int result) override;

private:
    void showInvitation();
    void showStep(const QString &words, const bus::Invitation &invitation = {});

    bus::Endpoint m_endpoint;
    std::shared_ptr<Guarded<bus::Invitation>> m_invitation;
    QTimer m_follower;
    BackgroundTask m_task;
    QLabel *m_step;
    QLabel *m_problem;
    QLineEdit *m_address;
    QLineEdit *m_code;
    QPushButton *m_openPage;
};

} // namespace weir::ui
