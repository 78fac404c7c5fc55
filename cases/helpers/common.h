// What the harness puts before the helpers in every probe. It lets each header compile alone.
#pragma once

#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>

#define PROBE_USES_RTC
#include "probe.h"
