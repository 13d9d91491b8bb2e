#pragma once

#include "core/bus/dialect/entity.h"

#include <QString>

#include <functional>

class QWidget;

// The small dialogs that change one entity. Each opens without blocking, does its work off the GUI
// thread, and stays open with the reason if that fails.
namespace weir::ui {

class Console;

struct EditContext
{
    Console &console;
    QWidget *parent;
    std::function<void(const QString &notice)> done;
};

/// `topic` is offered for a new subscription; it may be empty.
void askToCreate(const EditContext &editContext, const std::string &topic);
void askToCompose(const EditContext &editContext, const std::string &entity);
void askToSwitch(const EditContext &editContext, const std::string &entity, bool enables);
void askToChange(const EditContext &editContext, const dialect::EntitySettings &entity);
void askToDelete(const EditContext &editContext, const dialect::EntityStatus &entity);
void askToAddRule(const EditContext &editContext, const std::string &subscription);
void askToRemoveRule(const EditContext &editContext, const std::string &subscription,
                     const dialect::Rule &rule, bool isLast);

} // namespace weir::ui
