#include "ui/dialogs/secret_prompt.h"

#include "ui/theme/figures.h"
#include "ui/widgets/form_dialog.h"

#include <QLineEdit>

namespace weir::ui {

std::optional<std::string> askForSecret(const profiles::Profile &profile)
{
    FormDialog form(
        FormDialog::tr("The secret of %1").arg(qt(profile.name)),
        FormDialog::tr("It is not in a keychain or in %1. Weir keeps it in memory only.")
            .arg(qt(profile.variable())),
        FormDialog::tr("Connect"), nullptr);
    form.setAttribute(Qt::WA_DeleteOnClose, false);
    QLineEdit *secret = form.addText(FormDialog::tr("Key or password"));
    secret->setEchoMode(QLineEdit::Password);
    form.makeVerbDefault();
    QObject::connect(&form, &FormDialog::submitted, &form, &QDialog::accept);
    return form.exec() == QDialog::Accepted ? std::optional(secret->text().trimmed().toStdString())
                                            : std::nullopt;
}

} // namespace weir::ui
