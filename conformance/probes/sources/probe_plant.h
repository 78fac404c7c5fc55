// What sabotage puts round the call that a case of the kernel language is about.
#pragma once

#include <type_traits>

namespace probe {

// An integer is off by one. Anything else is off in one bit, which for a real number is 32 units
// in its last place: twice the loosest bound of an ordinary function.
template <typename T>
__device__ T spoiled(T result) {
  if constexpr (std::is_same_v<T, bool>) {
    return !result;
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::make_unsigned_t<T>>(result) + 1);
  } else if constexpr (std::is_pointer_v<T>) {
    return nullptr;
  } else {
    *reinterpret_cast<unsigned char*>(&result) ^= 32;
    return result;
  }
}

// A call that has no result is not made.
template <typename Call>
__device__ auto planted(Call call) {
  if constexpr (!std::is_void_v<decltype(call())>) return spoiled(call());
}

}  // namespace probe
