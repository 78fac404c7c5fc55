#include "spirv.h"

#include <cstdint>
#include <cstring>

namespace cpu {
namespace {

constexpr uint32_t kMagic = 0x07230203;
constexpr size_t kHeaderWords = 5;
constexpr uint32_t kOpEntryPoint = 15, kOpDecorate = 71;
constexpr uint32_t kLinkageAttributes = 41, kImport = 1;

// Both instructions have a name from their fourth word on.
std::string name_in(const uint32_t* instruction, size_t length) {
  auto* text = reinterpret_cast<const char*>(instruction + 3);
  return {text, strnlen(text, (length - 3) * sizeof *instruction)};
}

}  // namespace

bool read_symbols(const std::string& binary, Symbols& symbols) {
  std::vector<uint32_t> words(binary.size() / sizeof(uint32_t));
  if (words.size() <= kHeaderWords || binary.size() % sizeof(uint32_t)) return false;
  std::memcpy(words.data(), binary.data(), binary.size());
  if (words[0] != kMagic) return false;
  for (size_t at = kHeaderWords, length; at < words.size(); at += length) {
    const uint32_t* instruction = &words[at];
    uint32_t opcode = instruction[0] & 0xffff;
    length = instruction[0] >> 16;
    if (!length || length > words.size() - at) return false;
    if (opcode == kOpEntryPoint && length > 3) {
      symbols.kernels.push_back(name_in(instruction, length));
    } else if (opcode == kOpDecorate && length > 4 && instruction[2] == kLinkageAttributes) {
      std::string name = name_in(instruction, length);
      if (name.find("__spirv_") != name.npos) continue;  // The compiler provides the built-ins.
      (instruction[length - 1] == kImport ? symbols.imports : symbols.exports).insert(name);
    }
  }
  return true;
}

}  // namespace cpu
