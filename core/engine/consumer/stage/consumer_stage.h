#pragma once

#include "core/engine/stage/stage.h"
#include "core/project/project.h"

namespace weir::readmodel {
class Writer;
}

namespace weir::engine {

std::unique_ptr<Stage> makeConsumerStage(const project::ConsumerSettings &settings,
                                         std::shared_ptr<readmodel::Writer> readModel);

} // namespace weir::engine
