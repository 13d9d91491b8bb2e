#pragma once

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
    QLayout *makeFilterRow();
    void connectTree();
    void showTree(const readmodel::TreeRequest &request, const Result<readmodel::Folder> &root);
    void expandOpen(const QModelIndex &parent);
    void openFirstFolders(const readmodel::Folder &root);
    std::vector<std::string> stepsFor(const readmodel::Folder &root) const;

    const Console &m_console;
    DocumentTreeModel m_model;
    QLineEdit *m_filter;
    QComboBox *m_kind;
    QLabel *m_problem;
    QLabel *m_summary;
    Tree *m_tree;
    DocumentDetails *m_details;
    std::set<std::string> m_openFolders;
    std::string m_shownSearch;
    bool m_hasOpenedFirst = false;
    bool m_isUpdating = false;
    QTimer m_nextRead;
    BackgroundTask m_task;
};

} // namespace weir::ui
