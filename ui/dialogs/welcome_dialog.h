#pragma once

#include <QDialog>

namespace weir::ui {

/// The ways to begin. It deletes itself.
class WelcomeDialog : public QDialog
{
    Q_OBJECT

public:
    explicit WelcomeDialog(QWidget *parent);

signals:
    void demoWanted();
    void pipelineWanted();
    void busWanted();
    void projectWanted();

private:
    void addChoice(const char *picture, const QString &title, const QString &explanation,
                   void (WelcomeDialog::*wanted)());
};

} // namespace weir::ui
