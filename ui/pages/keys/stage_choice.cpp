#include "ui/pages/keys/stage_choice.h"

#include "ui/live/crew_changes.h"

#include <QComboBox>

namespace weir::ui {

std::vector<project::DedupeSettings> listDedupeStages(QComboBox &box, const Console &console,
                                                      bool keepsChoice)
{
    std::vector<project::DedupeSettings> stages = console.project().dedupeStages;
    // A stage whose engine has ended stays, to say so.
    const std::vector<project::DedupeSettings> reported = crewOf(console).outline().dedupeStages;
    for (const project::DedupeSettings &stage : reported) {
        if (std::ranges::count(stages, stage.name, &project::DedupeSettings::name) == 0)
            stages.push_back(stage);
    }
    const auto &own = console.workspace()->project().dedupeStages;
    const auto &preferred =
        console.workspace()->hasChosenProject() && !own.empty() ? own : reported;
    const QString chosen = keepsChoice || preferred.empty()
                               ? box.currentText()
                               : QString::fromStdString(preferred.front().name);
    box.clear();
    for (const project::DedupeSettings &stage : stages)
        box.addItem(QString::fromStdString(stage.name));
    box.setCurrentText(chosen);
    box.setHidden(stages.size() < 2);
    return stages;
}

} // namespace weir::ui
