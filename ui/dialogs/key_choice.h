#pragma once

#include <QWidget>

class QComboBox;

namespace weir::ui {

/// A list for each field of a key, and one more to add a field.
class KeyChoice : public QWidget
{
    Q_OBJECT

public:
    explicit KeyChoice(bool offersWholeFiles);

    /// Without chosen fields nothing is selected, unless `isWholeFiles`. It does not signal.
    void offer(const std::vector<std::string> &fields, const std::vector<std::string> &chosen,
               bool isWholeFiles = false);
    std::vector<std::string> chosen() const;
    bool isWholeFiles() const;

signals:
    void changed();

private:
    void addList();

    bool m_offersWholeFiles;
    std::vector<std::string> m_fields;
    QList<QComboBox *> m_lists;
};

} // namespace weir::ui
