kernel void store(global int* out, int value) { out[get_global_id(0)] = value; }

kernel void reverse(global int* values, local int* shared) {
  size_t id = get_local_id(0);
  shared[id] = values[id];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[id] = shared[get_local_size(0) - 1 - id];
}

kernel void look_up(global int* out, read_only image2d_t image, sampler_t sampler) {
  *out = read_imagei(image, sampler, (float2)(9.5f, 1.5f)).x;
}
