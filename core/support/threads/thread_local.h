#pragma once

#include <QThreadStorage>

namespace weir {

/// The calling thread's own `T`, for a type that is private to its one user. It stands in for
/// `thread_local`, whose destructors GCC runs on freed memory on Windows.
template<typename T>
T &ofThisThread()
{
    static auto *const storage = new QThreadStorage<T *>; // Threads may outlive the statics.
    T *&own = storage->localData();
    if (!own)
        own = new T;
    return *own;
}

} // namespace weir
