#pragma once

#include "core/operations/feeds/proposal.h"
#include "ui/live/background_task.h"

#include <QWidget>

#include <optional>

class QComboBox;
class QLabel;
class QLineEdit;

namespace weir::ui {

class KeyChoice;

/// The filters of a file dialog for feeds.
QStringList feedFilters();
/// The field under its name, which becomes its accessible name too.
QWidget *captioned(const QString &name, QWidget *field);

/// How to read a file as records. It looks at the file, proposes a key, and offers only the
/// settings that its kind has.
class ReadingForm : public QWidget
{
    Q_OBJECT

public:
    /// `leading` stand before the key.
    ReadingForm(QString path, bool offersWholeFiles, const QList<QWidget *> &leading);

    /// Starts from these settings, as far as they fit the file.
    void read(const files::RecordOptions &preset);

    files::RecordOptions options() const;
    bool isReading() const { return m_task.isRunning(); }
    bool isWholeFiles() const;
    /// Empty while reading, for whole files, and if there is a problem.
    const std::optional<feeds::Proposal> &proposal() const { return m_proposal; }
    /// Why the file cannot be read with these settings.
    const QString &problem() const { return m_problem; }

signals:
    void proposed();
    /// Also when reading begins and ends.
    void changed();

private:
    struct Findings;

    void look(const files::RecordOptions &wanted, bool isPreset);
    void showFindings(const Findings &findings);
    void showSettings(const files::RecordOptions &settings);
    void explainKey();

    QString m_path;
    bool m_offersWholeFiles;
    std::optional<feeds::Proposal> m_proposal;
    std::vector<std::string> m_presetKey;
    QString m_problem;
    KeyChoice *m_key;
    QLabel *m_whyKey;
    QComboBox *m_encoding;
    QComboBox *m_separator;
    QComboBox *m_sheet;
    QLineEdit *m_records;
    BackgroundTask m_task;
};

} // namespace weir::ui
