#pragma once

#include "core/engine/consumer/readmodel/model_access.h"
#include "ui/live/background_task.h"
#include "ui/live/console.h"
#include "ui/pages/documents/document_tree_model.h"
#include "ui/pages/page.h"

class QComboBox;
class QLabel;

namespace weir::ui {

class DocumentDetails;
class Tree;

/// The query side. It reads the read model, and nothing else.
class DocumentsPage : public Page
{
    Q_OBJECT

public:
    explicit DocumentsPage(const Console &console);

    void refresh() override;
    QLineEdit *filterField() const override { return m_filter; }

signals:
    void uploadWanted();

protected:
    void showEvent(QShowEvent *event) override;

private:
    struct Reading
    {
        readmodel::Holders holders;
        /// What engines have answered; null if none was asked.
        std::shared_ptr<const readmodel::Gathering> gathering;
        Timestamp time;
        readmodel::Folder root{.isOpen = true};

        /// Takes the entries from the gathering, if there is one.
        Result<> read(const workspace::Workspace &workspace, const readmodel::TreeRequest &request,
                      const std::stop_token &stop);
    };

    QLayout *makeFilterRow();
    /// As `refresh`, but it does not ask engines again.
    void rebuild();
    void showStatus(const readmodel::TreeRequest &request, const Result<Reading> &result);
    void connectTree();
    void showTree(const readmodel::TreeRequest &request, const readmodel::Folder &root);
    void expandOpen(const QModelIndex &parent);
    void openFirstFolders(const readmodel::Folder &root);
    std::vector<std::string> stepsFor(const readmodel::Folder &root) const;

    const Console &m_console;
    DocumentTreeModel m_model;
    QLineEdit *m_filter;
    QComboBox *m_kind;
    QLabel *m_problem;
    QLabel *m_summary;
    QLabel *m_origin;
    QLabel *m_missing;
    Tree *m_tree;
    DocumentDetails *m_details;
    Reading m_last; ///< Without its tree.
    std::set<std::string> m_openFolders;
    std::string m_shownSearch;
    bool m_hasOpenedFirst = false;
    bool m_isUpdating = false;
    QTimer m_nextRead;
    BackgroundTask m_task;
};

} // namespace weir::ui
