#pragma once

#include "core/engine/consumer/readmodel/model_access.h"
#include "core/project/workspace/workspace.h"
#include "ui/live/background_task.h"
#include "ui/widgets/card.h"

class QPlainTextEdit;

namespace weir::ui {

/// One document: what each step made of it, and its content.
class DocumentDetails : public Card
{
    Q_OBJECT

public:
    explicit DocumentDetails(std::shared_ptr<const workspace::Workspace> workspace);

    void showEntry(const std::optional<readmodel::Entry> &entry,
                   const readmodel::Holders &holders = {});

private:
    std::shared_ptr<const workspace::Workspace> m_workspace;
    /// Engines are asked for a body only once for each of these.
    std::string m_askedVersion;
    QLabel *m_facts;
    QLabel *m_problems;
    QLabel *m_excerpt;
    QPlainTextEdit *m_body;
    BackgroundTask m_task;
};

} // namespace weir::ui
