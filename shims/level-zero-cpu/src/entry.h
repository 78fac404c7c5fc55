// What every entry point does around its function. A function refuses a call by throwing the
// result.
#pragma once

#include <level_zero/ze_ddi.h>

#include <exception>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

namespace cpu {

inline void require(bool condition, ze_result_t otherwise) {
  if (!condition) throw otherwise;
}

template <typename T>
T& pointee(T* pointer) {
  require(pointer, ZE_RESULT_ERROR_INVALID_NULL_POINTER);
  return *pointer;
}

template <typename T>
T& object(T* handle) {
  require(handle, ZE_RESULT_ERROR_INVALID_NULL_HANDLE);
  return *handle;
}

// Clears a structure of properties, but for the head that the caller filled in.
template <typename T>
T& cleared(T* properties) {
  T empty{pointee(properties).stype, properties->pNext};
  return *properties = empty;
}

// The structure of this type in a chain of extensions, or null.
template <typename T>
T* extension(const void* next, ze_structure_type_t type) {
  auto* link = static_cast<const ze_base_desc_t*>(next);
  while (link && link->stype != type) link = static_cast<const ze_base_desc_t*>(link->pNext);
  return reinterpret_cast<T*>(const_cast<ze_base_desc_t*>(link));
}

// Answers a query that gives either the number of the items, or as many of them as were asked for.
// Returns how many the caller must write.
template <typename Count>
size_t negotiate(Count* count, const void* items, size_t available) {
  bool wants_items = pointee(count) && items;
  if (!wants_items || *count > available) *count = available;
  return wants_items ? *count : 0;
}

inline void give_bytes(const std::string& bytes, size_t* size, void* buffer) {
  bytes.copy(static_cast<char*>(buffer), negotiate(size, buffer, bytes.size()));
}

// A function that returns nothing has succeeded. A first parameter that is a handle is never
// optional.
template <auto function, typename First, typename... Rest>
ze_result_t entry(First first, Rest... rest) {
  try {
    if constexpr (std::is_pointer_v<First> && !std::is_same_v<First, uint32_t*>) object(first);
    if constexpr (std::is_void_v<decltype(function(first, rest...))>) {
      function(first, rest...);
      return ZE_RESULT_SUCCESS;
    } else {
      return function(first, rest...);
    }
  } catch (ze_result_t refusal) {
    return refusal;
  } catch (const std::bad_alloc&) {
    return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
  } catch (const std::exception&) {
    return ZE_RESULT_ERROR_UNKNOWN;
  }
}

// For a hint, or for what always holds where host and device share all memory.
template <typename Handle, typename... Rest>
ze_result_t nothing_to_do(Handle handle, Rest...) {
  return handle ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_NULL_HANDLE;
}

// Hands a new object to the program.
template <typename T>
void give(T** handle, T made) {
  T*& destination = pointee(handle);
  destination = new T(std::move(made));
}

template <typename Handle>
void destroy(Handle handle) {
  delete handle;
}

}  // namespace cpu

// Defines the function by which the loader has one of its tables filled in. The loader itself
// answers "unsupported" for an entry that stays null.
#define TABLE(Name, Table)                                                                    \
  static void fill(ze_api_version_t, Table&);                                                 \
  extern "C" ze_result_t zeGet##Name##ProcAddrTable(ze_api_version_t version, Table* table) { \
    if (!table) return ZE_RESULT_ERROR_INVALID_NULL_POINTER;                                  \
    if (ZE_MAJOR_VERSION(version) != 1) return ZE_RESULT_ERROR_UNSUPPORTED_VERSION;           \
    fill(version, *table);                                                                    \
    return ZE_RESULT_SUCCESS;                                                                 \
  }                                                                                           \
  static void fill([[maybe_unused]] ze_api_version_t version, Table& table)
