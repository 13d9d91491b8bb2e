#pragma once

namespace weir {

const char *version();

} // namespace weir
