#include "ui/dialogs/welcome_dialog.h"

#include "ui/theme/icons.h"
#include "ui/widgets/layouts.h"
#include "ui/widgets/parts.h"

#include <QLabel>
#include <QPushButton>

namespace weir::ui {
namespace {

QLabel *makePicture(const QIcon &picture, int size)
{
    auto *label = new QLabel;
    label->setPixmap(picture.pixmap(size));
    return label;
}

} // namespace

WelcomeDialog::WelcomeDialog(QWidget *parent) : QDialog(parent)
{
    setAttribute(Qt::WA_DeleteOnClose);
    setWindowTitle(tr("Welcome to Weir"));
    auto *column = new QVBoxLayout(this);
    column->setContentsMargins(28, 24, 28, 18);
    column->setSpacing(10);
    column->setSizeConstraint(QLayout::SetFixedSize);
    column->addWidget(makePicture(icon("weir"), 48), 0, Qt::AlignHCenter);
    column->addWidget(makeLabel("figure", tr("Welcome to Weir")), 0, Qt::AlignHCenter);
    column->addWidget(
        makeLabel("muted",
                  tr("Let only changes through, process each once, and replay what failed.")),
        0, Qt::AlignHCenter);
    column->addSpacing(10);
    addChoice("start", tr("Try the demo"),
              tr("A two-minute tour with made-up traffic. It needs no account."),
              &WelcomeDialog::demoWanted);
    addChoice("add", tr("New pipeline"),
              tr("Start from one of your exports, and pass on only what changes."),
              &WelcomeDialog::pipelineWanted);
    addChoice("connect", tr("Connect to a bus"),
              tr("Azure Service Bus or RabbitMQ. Looking consumes nothing."),
              &WelcomeDialog::busWanted);
    addChoice("folder", tr("Open a project"),
              tr("Your own queues and stages. Nothing runs until you press Start."),
              &WelcomeDialog::projectWanted);
    QPushButton *skip = makeButton(tr("Not now"));
    connect(skip, &QPushButton::clicked, this, &QDialog::reject);
    column->addWidget(skip, 0, Qt::AlignRight);
}

void WelcomeDialog::addChoice(const char *picture, const QString &title, const QString &explanation,
                              void (WelcomeDialog::*wanted)())
{
    QPushButton *button = makeButton({}, "choice");
    button->setAccessibleName(title);
    button->setAccessibleDescription(explanation);
    button->setAutoDefault(true);
    QGridLayout *grid = makeGrid(button, {16, 12, 20, 12}, 14, 2);
    grid->addWidget(makePicture(icon(picture, Ink::Accent), 26), 0, 0, 2, 1);
    grid->addWidget(makeLabel("heading", title), 0, 1);
    grid->addWidget(makeLabel("muted", explanation), 1, 1);
    grid->setColumnStretch(1, 1);
    for (QLabel *label : button->findChildren<QLabel *>())
        label->setAttribute(Qt::WA_TransparentForMouseEvents);
    layout()->addWidget(button);
    button->setMinimumSize(grid->sizeHint());
    connect(button, &QPushButton::clicked, this, [this, wanted] {
        accept();
        emit(this->*wanted)();
    });
}

} // namespace weir::ui
