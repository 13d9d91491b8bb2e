#pragma once

#include <QByteArrayList>

namespace weir::handlers {

/// What a program or a server has said, with `[secret]` in place of each of these.
inline QByteArray masked(QByteArray said, const QByteArrayList &secrets)
{
    for (const QByteArray &secret : secrets)
        said.replace(secret, "[secret]");
    return said;
}

} // namespace weir::handlers
