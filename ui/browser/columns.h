#pragma once

#include "ui/live/letter_source.h"

#include <QStringList>

namespace weir::ui {

/// The columns of a list of messages. Each is named by one of the ids below, by a JSON pointer into
/// the body, or by a name from the table of properties.
namespace columns {

constexpr const char *sequence = ":sequence";
constexpr const char *enqueued = ":enqueued";
constexpr const char *label = ":message";
constexpr const char *state = ":state";
constexpr const char *session = ":session";
constexpr const char *reason = ":reason";
constexpr const char *description = ":description";

QStringList usual(bool areActive);
/// From the user's settings, or else the usual ones.
QStringList chosenFor(const LetterSource &source);
void remember(const LetterSource &source, const QStringList &ids);

QString headingOf(const QString &id);
int widthOf(const QString &id, bool areActive);

} // namespace columns

} // namespace weir::ui
