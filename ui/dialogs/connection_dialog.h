#pragma once

#include "core/project/workspace/workspace.h"
#include "ui/models/text_table_model.h"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace weir::ui {

class DoctorPanel;
class Table;

/// Keeps profiles, tests them, and chooses the window's bus.
class ConnectionDialog : public QDialog
{
    Q_OBJECT

public:
    /// The choices give the data folder, the project, and the profile to start on.
    ConnectionDialog(const workspace::Choices &choices, QWidget *parent);

signals:
    /// The notice says what could not be saved. The dialog is gone by then, so others must show it.
    void chosen(const weir::workspace::Choices &choices, const QString &notice);

private:
    /// What the form says.
    struct Entry
    {
        bus::Endpoint endpoint;
        std::optional<profiles::Profile> profile; ///< If it has a name.
    };

    using Step = std::function<Result<>(const Entry &)>;
    using Trial = std::function<void(const std::shared_ptr<const workspace::Workspace> &)>;

    QWidget *makeForm();
    QLayout *makeConnectionRow();
    QLayout *makeButtons();
    void reload(const QString &selected);
    void showRow(int row);
    bool showsSandbox() const;
    const profiles::Profile *shownProfile() const;

    Result<Entry> readForm();
    /// Reads the form and goes on with it, after a sign-in if it needs one.
    void proceedWith(const Step &next);
    void signIn(const Entry &entry, const Step &next);
    void signInAfresh();
    void signOut();
    void tryBus(const Trial &trial);
    /// Gives a notice of what could not be saved, if anything.
    Result<QString> save(Entry entry);
    Result<> choose(Entry entry);
    void remove();
    void report(const Result<> &outcome);

    workspace::Choices m_choices;
    std::vector<profiles::Profile> m_profiles;
    TextTableModel m_model;
    Table *m_list;
    QWidget *m_form = nullptr;
    QLineEdit *m_name;
    QLineEdit *m_connection;
    QComboBox *m_way;
    QPushButton *m_signIn;
    QPushButton *m_signOut;
    QLineEdit *m_caFile;
    QLineEdit *m_proxy;
    QCheckBox *m_webSockets;
    QCheckBox *m_readOnly;
    QCheckBox *m_production;
    QLabel *m_problem;
    QLabel *m_notice;
    DoctorPanel *m_doctor;
    QPushButton *m_save;
    QPushButton *m_remove;
};

} // namespace weir::ui
