int answer(void);
kernel void ask(global int* out) { *out = answer(); }
