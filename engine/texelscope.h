// The engine as a library. docs/library.md describes it.
#pragma once

#include "core/diagnostic.h"
#include "core/script.h"
#include "core/tensor.h"
#include "io/load.h"
#include "io/save.h"
#include "runtime/dlpack.h"
#include "runtime/engine.h"
#include "runtime/plan.h"
#include "runtime/program.h"
#include "runtime/texture.h"
#include "runtime/view.h"
