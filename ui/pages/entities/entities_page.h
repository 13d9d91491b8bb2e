#pragma once

#include "core/support/time.h"
#include "ui/live/background_task.h"
#include "ui/pages/entities/entity_dialogs.h"
#include "ui/pages/entities/entity_model.h"
#include "ui/pages/page.h"

#include <QSortFilterProxyModel>

class QLabel;

namespace weir::ui {

class Card;
class EntityDetails;
class Tree;

/// Every queue, topic and subscription, and what an operator does to one by hand.
class EntitiesPage : public Page
{
    Q_OBJECT

public:
    explicit EntitiesPage(Console &console);

    QWidget *makeToolbar() override;
    void refresh() override;
    QLineEdit *filterField() const override { return m_filter; }

signals:
    void deadLettersWanted(const weir::dialect::Address &queue);

protected:
    void showEvent(QShowEvent *event) override;

private:
    void makeActions();
    QWidget *makeList();
    void followBus();
    void applyFilter();
    /// The first two rows that the filter names, without topics shown for a subscription's sake.
    QModelIndexList firstMatches() const;
    void choose(const std::string &path);
    void exportTo(const QString &path);
    void showState();
    EditContext editContext();
    /// Null for a name that was typed and is not listed.
    const dialect::EntityStatus *current() const;

    Console &m_console;
    EntityModel m_model;
    QSortFilterProxyModel m_shown;
    std::string m_path;
    std::optional<Timestamp> m_countedAt;
    QLineEdit *m_filter;
    Tree *m_tree;
    Card *m_list;
    EntityDetails *m_details = nullptr;
    QLabel *m_problem;
    QLabel *m_notice;
    QAction *m_peek = nullptr;
    QAction *m_deadLetters = nullptr;
    QAction *m_compose = nullptr;
    QAction *m_move = nullptr;
    QAction *m_purge = nullptr;
    QAction *m_switch = nullptr;
    QAction *m_change = nullptr;
    QAction *m_delete = nullptr;
    QAction *m_create = nullptr;
    QAction *m_addRule = nullptr;
    QAction *m_removeRule = nullptr;
    QAction *m_export = nullptr;
    BackgroundTask m_exporter;
};

} // namespace weir::ui
