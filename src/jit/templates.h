// The files of jit_templates/, embedded at build time.
#pragma once

#include <span>

#include "backend/backend.h"

namespace segsort {

std::span<const backend::SourceFile> templates();

const std::string& digest_of_templates();

}  // namespace segsort
