#pragma once

#include <QFrame>

#include <functional>
#include <vector>

class QLabel;
class QPushButton;

namespace weir::ui {

class DeadLettersPage;
class MainWindow;

/// A strip under the demo's pages that leads through the three patterns and one replay.
class Tour : public QFrame
{
    Q_OBJECT

public:
    Tour(MainWindow &window, DeadLettersPage &deadLetters);
    void start() { goTo(0); }

private:
    struct Step
    {
        QString title;
        QString text;
        const char *page;
        std::function<void()> prepare = [] {};
    };

    static std::vector<Step> stepsThrough(MainWindow &window, DeadLettersPage &deadLetters);
    void goTo(int index);

    MainWindow &m_window;
    std::vector<Step> m_steps;
    int m_index = 0;
    QLabel *m_title;
    QLabel *m_text;
    QPushButton *m_back;
    QPushButton *m_next;
};

} // namespace weir::ui
