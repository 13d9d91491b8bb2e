#pragma once

#include "core/project/workspace/workspace.h"
#include "ui/models/text_table_model.h"

#include <QDialog>

class QCheckBox;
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
    void chosen(const weir::workspace::Choices &choices);

private:
    /// What the form says.
    struct Entry
    {
        bus::Endpoint endpoint;
        std::optional<profiles::Profile> profile; ///< If it has a name.
    };

    QWidget *makeForm();
    QLayout *makeButtons();
    void reload(const QString &selected);
    void showRow(int row);
    bool showsSandbox() const;
    const profiles::Profile *shownProfile() const;

    Result<Entry> readForm();
    Result<std::shared_ptr<const workspace::Workspace>> trialWorkspace();
    Result<> save(Entry entry);
    Result<> choose();
    void remove();
    void report(const Result<> &outcome);

    workspace::Choices m_choices;
    std::vector<profiles::Profile> m_profiles;
    TextTableModel m_model;
    Table *m_list;
    QWidget *m_form = nullptr;
    QLineEdit *m_name;
    QLineEdit *m_connection;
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
