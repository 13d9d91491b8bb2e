#pragma once

#include "core/engine/dedupe/ledger/ledger.h"
#include "ui/live/background_task.h"
#include "ui/live/key_lookup.h"

#include <QFrame>

class QLabel;
class QPushButton;

namespace weir::ui {

/// Deletions that wait for a person, and the way to approve or refuse them.
class HeldBanner : public QFrame
{
    Q_OBJECT

public:
    HeldBanner();

    /// `someKeys` are the first of those that would go.
    void showHeld(const KeyLookup &way, const ledger::Arrival &arrival,
                  const std::vector<ledger::Entry> &someKeys);

signals:
    void keysWanted(const std::string &arrival);
    void decided();

private:
    void ask(bool approves);

    KeyLookup m_way;
    ledger::Arrival m_arrival;
    std::string m_decidedId;
    QLabel *m_text;
    QLabel *m_detail;
    QPushButton *m_refuse;
    QPushButton *m_approve;
    BackgroundTask m_deciding;
};

} // namespace weir::ui
