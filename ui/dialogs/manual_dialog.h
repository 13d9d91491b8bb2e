#pragma once

#include <QDialog>
#include <QUrl>

class QPushButton;
class QTextBrowser;

namespace weir::ui {

/// The manual, which is built into the program.
class ManualDialog : public QDialog
{
    Q_OBJECT

public:
    /// Brings the window's manual to the front as it was left, or opens it at its contents.
    static void showFor(QWidget *window);

protected:
    void changeEvent(QEvent *event) override;

private:
    struct Place
    {
        QUrl page;
        int scrolled = 0;
    };

    explicit ManualDialog(QWidget *parent);

    void follow(const QUrl &link);
    void goBack();
    Place place() const;
    void showPlace(const Place &wanted);

    QTextBrowser *m_view;
    QPushButton *m_back;
    QUrl m_page;
    QList<Place> m_trail;
    bool m_isDrawnDark = false;
};

} // namespace weir::ui
