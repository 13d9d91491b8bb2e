#include "ui/dialogs/key_choice.h"

#include "ui/theme/figures.h"
#include "ui/widgets/layouts.h"

#include <QComboBox>

namespace weir::ui {

KeyChoice::KeyChoice(bool offersWholeFiles) : m_offersWholeFiles(offersWholeFiles)
{
    setLayout(makeRow({}, {.margins = noMargins, .spacing = 6}));
    offer({}, {});
}

void KeyChoice::addList()
{
    auto *list = new QComboBox;
    list->setAccessibleName(m_lists.empty() ? tr("Key field")
                                            : tr("Key field %1").arg(m_lists.size() + 1));
    list->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    list->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Fixed);
    list->setPlaceholderText(m_lists.empty() ? tr("Choose a field") : tr("Add a field"));
    layout()->addWidget(list);
    if (!m_lists.empty())
        setTabOrder(m_lists.back(), list);
    m_lists << list;
    connect(list, &QComboBox::activated, this, [this] {
        offer(m_fields, chosen(), isWholeFiles());
        emit changed();
    });
}

void KeyChoice::offer(const std::vector<std::string> &fields,
                      const std::vector<std::string> &chosen, bool isWholeFiles)
{
    m_fields = fields;
    const qsizetype parts = std::ssize(chosen);
    while (m_lists.size() <= parts)
        addList();
    for (qsizetype place = 0; place < m_lists.size(); ++place) {
        QComboBox *list = m_lists[place];
        list->clear();
        int current = -1;
        for (const std::string &field : m_fields) {
            const qsizetype part = std::ranges::find(chosen, field) - chosen.begin();
            if (part == place && part < parts)
                current = list->count();
            if (part >= place || part == parts)
                list->addItem(cellText(field), QString::fromStdString(field));
        }
        if (place == 0 && m_offersWholeFiles) {
            current = isWholeFiles ? list->count() : current;
            list->addItem(tr("None: send whole files"));
        } else if (place > 0 && place < parts) {
            list->addItem(tr("Remove this field"));
        }
        list->setCurrentIndex(current);
        list->setVisible(place == 0 || (place <= parts && list->count() > 0));
    }
}

std::vector<std::string> KeyChoice::chosen() const
{
    std::vector<std::string> fields;
    if (isWholeFiles())
        return fields;
    for (const QComboBox *list : m_lists) {
        const std::string field = list->currentData().toString().toStdString();
        if (!field.empty() && std::ranges::find(fields, field) == fields.end())
            fields.push_back(field);
    }
    return fields;
}

bool KeyChoice::isWholeFiles() const
{
    return m_lists.front()->currentIndex() >= 0 && !m_lists.front()->currentData().isValid();
}

} // namespace weir::ui
