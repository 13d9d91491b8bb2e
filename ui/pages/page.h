#pragma once

#include <QWidget>

class QLineEdit;

namespace weir::ui {

/// One page of the window.
class Page : public QWidget
{
public:
    /// Controls for the window's header while this page is shown. The header takes them over.
    virtual QWidget *makeToolbar() { return new QWidget; }
    /// F5
    virtual void refresh() {}
    /// Ctrl+F goes there.
    virtual QLineEdit *filterField() const { return nullptr; }
};

} // namespace weir::ui
