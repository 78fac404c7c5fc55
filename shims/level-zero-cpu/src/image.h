#pragma once

#include <level_zero/ze_api.h>

#include "opencl.h"

struct _ze_image_handle_t {
  cpu::Shared<cl_mem> memory;
  ze_image_region_t whole;
};

struct _ze_sampler_handle_t {
  cpu::Shared<cl_sampler> sampler;
};
